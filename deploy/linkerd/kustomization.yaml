apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
  - routes.yaml
patches:
  # Linkerd forces HTTP/2 on the gRPC port, and allows only one kind of route on a port. So gRPC-Web,
  # JSON and the page have a second one.
  - target:
      kind: Service
      name: knight
    patch: |
      - op: add
        path: /spec/ports/-
        value: { name: http, port: 80, targetPort: grpc }
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: knight
      spec:
        template:
          metadata:
            annotations:
              linkerd.io/inject: enabled
              # The proxy must take calls for as long as the server does: --shutdown-delay.
              config.alpha.linkerd.io/proxy-wait-before-exit-seconds: "5"
              # Linkerd cannot give a stream its own connection, but its window of 1 MiB, which sixteen
              # paused readers fill, can be widened. Callers' pods need this too, for the hop between
              # the proxies. If Linkerd is too old for it, use `proxy.additionalEnv` in its Helm values.
              config.linkerd.io/proxy-additional-env: >-
                [{"name": "LINKERD2_PROXY_HTTP2_INITIAL_CONNECTION_WINDOW_SIZE", "value": "1073741824"}]
