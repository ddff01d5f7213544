apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: knight
    includeSelectors: true
images:
  # Set newName to the registry that you pushed deploy/Dockerfile's image to.
  - name: knight-service
    newTag: 0.3.0
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
