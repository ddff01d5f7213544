apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: knight
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: knight
