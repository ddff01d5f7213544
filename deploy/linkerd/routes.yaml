# These kinds need the Gateway API's CRDs, which Linkerd does not install by default.
# Linkerd's retries multiply with a client's own, so keep one of the two.

# A request timeout covers a whole stream, so the stream has a route of its own.
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: knight-stream
  annotations:
    timeout.linkerd.io/request: 1h
    retry.linkerd.io/grpc: unavailable
    retry.linkerd.io/limit: "2"
spec:
  parentRefs:
    - { group: core, kind: Service, name: knight, port: 50051 }
  rules:
    - matches:
        - method: { service: knight.v1.KnightService, method: StreamLayers }
---
# A health watch has no end, so it has no timeout.
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: knight-watch
spec:
  parentRefs:
    - { group: core, kind: Service, name: knight, port: 50051 }
  rules:
    - matches:
        - method: { service: grpc.health.v1.Health, method: Watch }
---
# Everything else, health checks and reflection included. The more specific matches above win.
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: knight-unary
  annotations:
    timeout.linkerd.io/request: 60s
    retry.linkerd.io/grpc: unavailable
    retry.linkerd.io/limit: "2"
spec:
  parentRefs:
    - { group: core, kind: Service, name: knight, port: 50051 }
  rules:
    - matches:
        - method: { service: knight.v1.KnightService }
        - method: { service: grpc.health.v1.Health }
        - method: { service: grpc.reflection.v1.ServerReflection }
        - method: { service: grpc.reflection.v1alpha.ServerReflection }
---
# gRPC-Web, JSON and the page. One route serves streams too, so its timeout is theirs.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: knight-http
  annotations:
    timeout.linkerd.io/request: 1h
    retry.linkerd.io/http: "503"
    retry.linkerd.io/limit: "2"
spec:
  parentRefs:
    - { group: core, kind: Service, name: knight, port: 80 }
  rules:
    - matches:
        - path: { type: PathPrefix, value: / }
