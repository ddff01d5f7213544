apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
  - routes.yaml
patches:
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
