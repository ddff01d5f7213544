groups:
  - name: knight
    rules:
      - alert: KnightRefusesCalls
        expr: sum by (job, instance, reason) (rate(knight_refusals_total{reason!="shutting_down"}[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps turning callers away: {{ $labels.reason }}. Add replicas."

      - alert: KnightCallsWait
        expr: >
          histogram_quantile(0.9, sum by (job, instance, le) (rate(knight_queue_duration_seconds_bucket[5m]))) > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "On {{ $labels.instance }}, a tenth of the calls that need a thread wait over 5 s. Add replicas."

      - alert: KnightInternalErrors
        # The series appears with the first error, which `increase` alone would miss.
        expr: >
          increase(grpc_server_call_duration_seconds_count{grpc_method=~"knight.v1.*", grpc_status="INTERNAL"}[10m]) > 0
          or (
            grpc_server_call_duration_seconds_count{grpc_method=~"knight.v1.*", grpc_status="INTERNAL"}
            unless grpc_server_call_duration_seconds_count offset 10m
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.grpc_method }} met a bug on {{ $labels.instance }}. Its log has the request."

      - alert: KnightCertificateExpires
        # Lower this for certificates that are renewed with less than a week left.
        expr: knight_tls_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels:
          severity: critical
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within a week, or has expired."
