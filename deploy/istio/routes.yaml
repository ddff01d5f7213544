apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: knight
spec:
  hosts: [knight]
  http:
    # A route's timeout covers a whole stream, so the stream has a route of its own.
    - name: stream
      match:
        - uri:
            exact: /knight.v1.KnightService/StreamLayers
      timeout: 3600s
      retries:
        attempts: 2
        retryOn: connect-failure,refused-stream,reset,unavailable,503
      route:
        - destination:
            host: knight
            subset: streams
    # A health watch has no end, and a route has no timeout unless it sets one.
    - name: watch
      match:
        - uri:
            exact: /grpc.health.v1.Health/Watch
      route:
        - destination:
            host: knight
    - name: unary
      timeout: 60s
      # Istio's default also retries CANCELLED. `reset` is a replica that was lost before it answered.
      # `unavailable` is for gRPC, and 503 is the same in JSON.
      retries:
        attempts: 2
        retryOn: connect-failure,refused-stream,reset,unavailable,503
      route:
        - destination:
            host: knight
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: knight
spec:
  host: knight
  trafficPolicy:
    loadBalancer:
      # Calls take from microseconds to half a minute, so taking turns is not fair.
      simple: LEAST_REQUEST
  subsets:
    # The same pods, with a connection for each stream, so that a paused one holds up no other call.
    - name: streams
      labels:
        app.kubernetes.io/name: knight
      trafficPolicy:
        connectionPool:
          http:
            maxConcurrentStreams: 1
---
# The same for the last hop, from a pod's own sidecar to the server. That hop has one pool for all
# routes, so each open call takes one of the server's --max-connections.
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata:
  name: knight
spec:
  workloadSelector:
    labels:
      app.kubernetes.io/name: knight
  inboundConnectionPool:
    http:
      maxConcurrentStreams: 1
