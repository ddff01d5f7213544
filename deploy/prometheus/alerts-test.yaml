# promtool test rules deploy/prometheus/alerts-test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: lasting overload fires, but a burst and a restart do not
    interval: 1m
    input_series:
      - series: knight_refusals_total{instance="full", reason="queue_full"}
        values: 0+10x20
      - series: knight_refusals_total{instance="burst", reason="queue_full"}
        values: 0 0 0 0 500x16
      - series: knight_refusals_total{instance="restarting", reason="shutting_down"}
        values: 0+10x20
    alert_rule_test:
      - { alertname: KnightRefusesCalls, eval_time: 4m }
      - alertname: KnightRefusesCalls
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: warning, instance: full, reason: queue_full }
            exp_annotations:
              summary: "full keeps turning callers away: queue_full. Add replicas."

  - name: long waits fire, and short ones do not
    interval: 1m
    input_series:
      - { series: 'knight_queue_duration_seconds_bucket{instance="slow", le="5.0"}', values: 0+50x20 }
      - { series: 'knight_queue_duration_seconds_bucket{instance="slow", le="10.0"}', values: 0+100x20 }
      - { series: 'knight_queue_duration_seconds_bucket{instance="slow", le="+Inf"}', values: 0+100x20 }
      - { series: 'knight_queue_duration_seconds_bucket{instance="quick", le="5.0"}', values: 0+95x20 }
      - { series: 'knight_queue_duration_seconds_bucket{instance="quick", le="10.0"}', values: 0+100x20 }
      - { series: 'knight_queue_duration_seconds_bucket{instance="quick", le="+Inf"}', values: 0+100x20 }
    alert_rule_test:
      - alertname: KnightCallsWait
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, instance: slow }
            exp_annotations:
              summary: On slow, a tenth of the calls that need a thread wait over 5 s. Add replicas.

  - name: the first internal error fires, and so does a later one
    interval: 1m
    input_series:
      - series: grpc_server_call_duration_seconds_count{instance="a", grpc_method="knight.v1.KnightService/FindPath", grpc_status="INTERNAL"}
        values: _x5 1x25 2x5
      - series: grpc_server_call_duration_seconds_count{instance="a", grpc_method="knight.v1.KnightService/FindPath", grpc_status="OK"}
        values: 0+100x40
    alert_rule_test:
      - { alertname: KnightInternalErrors, eval_time: 3m }
      - alertname: KnightInternalErrors
        eval_time: 7m
        exp_alerts: &bug
          - exp_labels:
              severity: warning
              instance: a
              grpc_method: knight.v1.KnightService/FindPath
              grpc_status: INTERNAL
            exp_annotations:
              summary: knight.v1.KnightService/FindPath met a bug on a. Its log has the request.
      - { alertname: KnightInternalErrors, eval_time: 25m }
      - { alertname: KnightInternalErrors, eval_time: 33m, exp_alerts: *bug }

  - name: a certificate fires in its last week
    interval: 1m
    input_series:
      # A week and five minutes.
      - { series: 'knight_tls_certificate_expiry_timestamp_seconds{instance="a"}', values: 605100x10 }
    alert_rule_test:
      - { alertname: KnightCertificateExpires, eval_time: 4m }
      - alertname: KnightCertificateExpires
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The certificate of a expires within a week, or has expired.
