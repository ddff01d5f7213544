apiVersion: apps/v1
kind: Deployment
metadata:
  name: knight
spec:
  # The autoscaler sets the number of replicas.
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      # Above --shutdown-delay plus --shutdown-grace, 25 s by default.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # They would put variables such as KNIGHT_PORT among the settings.
      enableServiceLinks: false
      containers:
        - name: knight
          image: knight-service
          env:
            - name: KNIGHT_LOG_FORMAT
              value: json
            - name: KNIGHT_MAX_TOTAL_MEMORY
              value: 2GiB
            # Clients that connect without a proxy find new replicas when they reconnect.
            - name: KNIGHT_MAX_CONNECTION_AGE
              value: 5m
          ports:
            - name: grpc
              containerPort: 50051
            - name: metrics
              containerPort: 9090
          # The metrics port answers without TLS, and until the process exits. Under a strict policy,
          # Linkerd lets only `httpGet` probes in.
          readinessProbe:
            httpGet:
              path: /ready
              port: metrics
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /live
              port: metrics
            periodSeconds: 10
          resources:
            # The CPU limit sets --threads. Memory is the pool, a fifth more, and the connections.
            requests:
              cpu: "2"
              memory: 2688Mi
            limits:
              cpu: "2"
              memory: 2688Mi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
