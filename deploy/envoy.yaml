# Two replicas behind one address, balanced call by call:
#
#   knight serve --listen 127.0.0.1:50061 --metrics-listen 127.0.0.1:9091 --allowed-hosts knight.example &
#   knight serve --listen 127.0.0.1:50062 --metrics-listen 127.0.0.1:9092 --allowed-hosts knight.example &
#   envoy -c deploy/envoy.yaml
#
# For knight.example, put the name that clients call the proxy by.

static_resources:
  listeners:
    # One port takes both HTTP/2 and HTTP/1.1: gRPC, gRPC-Web, JSON and the page.
    - address:
        socket_address: { address: 127.0.0.1, port_value: 50051 }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: knight
                # This bounds a silence, not a call. A reader may pause, and a health watch is silent
                # until health changes.
                stream_idle_timeout: 3600s
                request_headers_timeout: 30s
                # By default, under `Connection: close`, a reader that pauses near the end loses the rest.
                delayed_close_timeout: 0s
                http2_protocol_options:
                  # It is also what Envoy holds for a paused reader, which by default is 16 MiB.
                  initial_stream_window_size: 1048576
                http_filters:
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                route_config:
                  virtual_hosts:
                    - name: knight
                      domains: ["*"]
                      # Every RPC is free of side effects, so one that got no answer can go to the other
                      # replica. `unavailable` is for gRPC, and 503 is the same in JSON.
                      retry_policy:
                        retry_on: connect-failure,refused-stream,reset,unavailable,retriable-status-codes
                        retriable_status_codes: [503]
                        num_retries: 2
                        host_selection_retry_max_attempts: 5
                        retry_host_predicate:
                          - name: envoy.retry_host_predicates.previous_hosts
                            typed_config:
                              "@type": type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate
                      # A route's timeout, 15 s by default, covers a whole stream.
                      routes:
                        - match: { path: /knight.v1.KnightService/StreamLayers }
                          route: { cluster: streams, timeout: 0s }
                        - match: { path: /grpc.health.v1.Health/Watch }
                          route: { cluster: calls, timeout: 0s }
                        - match: { prefix: / }
                          route: { cluster: calls, timeout: 120s }

  clusters:
    - name: calls
      lb_policy: LEAST_REQUEST
      load_assignment: &replicas
        cluster_name: knight
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 50061 } } }
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 50062 } } }
      # It fails as soon as a replica gets SIGTERM, well within its --shutdown-delay.
      health_checks: &readiness
        - grpc_health_check: { service_name: knight.v1.KnightService }
          interval: 0.25s
          no_traffic_interval: 0.25s
          timeout: 5s
          unhealthy_threshold: 2
          healthy_threshold: 1
      # By default only three calls may be retried at a time.
      circuit_breakers: &retries
        thresholds: [{ max_retries: 1024 }]
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options: {}

    # The same replicas, with a connection for each stream, so that a paused one holds up no other call.
    - name: streams
      lb_policy: LEAST_REQUEST
      load_assignment: *replicas
      health_checks: *readiness
      circuit_breakers: *retries
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options:
              max_concurrent_streams: 1
              initial_stream_window_size: 1048576
