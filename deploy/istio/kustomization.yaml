apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
  - routes.yaml
patches:
  # A port of this protocol takes HTTP/1.1 too, which the sidecar passes on as HTTP/2.
  - target:
      kind: Service
    patch: |
      - op: replace
        path: /spec/ports/0/appProtocol
        value: grpc
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: knight
      spec:
        template:
          metadata:
            labels:
              sidecar.istio.io/inject: "true"
            annotations:
              # The sidecar must outlive the server's delay and grace; its default is 5 s.
              proxy.istio.io/config: "terminationDrainDuration: 27s"
