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
