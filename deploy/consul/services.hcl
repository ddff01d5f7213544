# Two replicas and a client in Consul Connect, on one machine. In a cluster, give each agent its own service.
#
#   knight serve --listen 127.0.0.1:50061 --metrics-listen 127.0.0.1:9091 --allowed-hosts knight.example --max-connection-age 5m &
#   knight serve --listen 127.0.0.1:50062 --metrics-listen 127.0.0.1:9092 --allowed-hosts knight.example --max-connection-age 5m &
#   consul agent -dev -config-dir deploy/consul &
#   for id in knight-1 knight-2 knight-client; do consul connect proxy -sidecar-for $id & done
#
# The client then calls 127.0.0.1:50051, by any protocol. For knight.example, put any name that it gives
# that address. The built-in proxy balances connections and not calls, so a client finds a new replica
# only when it reconnects.

disable_update_check = true

services {
  name = "knight"
  id   = "knight-1"
  port = 50061
  # It fails as soon as the replica gets SIGTERM, well within its --shutdown-delay.
  check {
    grpc     = "127.0.0.1:50061/knight.v1.KnightService"
    interval = "250ms"
  }
  connect {
    sidecar_service {
      port = 21001
      checks = [
        { tcp = "127.0.0.1:21001", interval = "1s" },
        { alias_service = "knight-1" },
      ]
    }
  }
}

services {
  name = "knight"
  id   = "knight-2"
  port = 50062
  check {
    grpc     = "127.0.0.1:50062/knight.v1.KnightService"
    interval = "250ms"
  }
  connect {
    sidecar_service {
      port = 21002
      checks = [
        { tcp = "127.0.0.1:21002", interval = "1s" },
        { alias_service = "knight-2" },
      ]
    }
  }
}

services {
  name = "knight-client"
  connect {
    sidecar_service {
      port = 21003
      proxy {
        upstreams {
          destination_name = "knight"
          local_bind_port  = 50051
        }
      }
    }
  }
}
