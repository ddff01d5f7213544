apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: knight
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: knight
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # `Resource` would count the whole pod, and gives no figure if a sidecar has no CPU request.
    - type: ContainerResource
      containerResource:
        container: knight
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
