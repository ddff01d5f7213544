apiVersion: v1
kind: Service
metadata:
  name: knight
spec:
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      # The standard name for HTTP/2 without TLS. The Istio overlay changes it to that mesh's own.
      appProtocol: kubernetes.io/h2c
---
# For clients that balance by themselves: `dns:///knight-headless:50051` gives every ready replica.
apiVersion: v1
kind: Service
metadata:
  name: knight-headless
spec:
  clusterIP: None
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
