# Generated from deploy/monitoring/src/alerts.ts.
groups:
  - name: cadre
    rules:
      - alert: CadreServiceDown
        expr: |-
          max by (service) (cadre_ready{job="cadre"}) == 0
          or absent(cadre_ready{job="cadre",service="gateway"})
          or absent(cadre_ready{job="cadre",service="planner"})
          or absent(cadre_ready{job="cadre",service="router"})
          or absent(cadre_ready{job="cadre",service="executor"})
          or absent(cadre_ready{job="cadre",service="reviewer"})
          or absent(cadre_ready{job="cadre",service="approval"})
          or absent(cadre_ready{job="cadre",service="integrator"})
          or absent(cadre_ready{job="cadre",service="notifier"})
          or absent(cadre_ready{job="cadre",service="projector"})
        for: 5m
        labels:
          job: cadre
          severity: critical
        annotations:
          summary: No replica of the {{ $labels.service }} service is ready.
          runbook: docs/monitoring.md#cadreservicedown
      - alert: CadreReplicaDown
        expr: up{job="cadre"} == 0 or cadre_ready{job="cadre"} == 0
        for: 15m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: The {{ $labels.service }} replica at {{ $labels.instance }} is not ready.
          runbook: docs/monitoring.md#cadrereplicadown
      - alert: CadreConsumerBehind
        expr: max by (service) (cadre_consumer_lag{job="cadre"}) > 500
        for: 15m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: The {{ $labels.service }} service is {{ $value }} commits behind the log.
          runbook: docs/monitoring.md#cadreconsumerbehind
      - alert: CadreReadModelBehind
        expr: max(cadre_log_position{job="cadre"} - cadre_read_model_position{job="cadre"} > 5000 or (cadre_log_position{job="cadre"} - cadre_read_model_position{job="cadre"} > 0 and changes(cadre_read_model_position{job="cadre"}[5m]) == 0))
        for: 10m
        labels:
          job: cadre
          severity: critical
        annotations:
          summary: The read model is {{ $value }} commits behind the log.
          runbook: docs/monitoring.md#cadrereadmodelbehind
      - alert: CadreCommitsParked
        expr: max by (service) (cadre_commits_parked{job="cadre"}) > 0
        for: 5m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: The {{ $labels.service }} service has set {{ $value }} commits aside.
          runbook: docs/monitoring.md#cadrecommitsparked
      - alert: CadreWorkStuck
        expr: max by (reason) (cadre_issue_oldest_seconds{job="cadre",needs_person="false",reason=~"capacity|review|approval|landing"}) > 2 * 3600
        for: 5m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: An issue has waited {{ $value | humanizeDuration }} for {{ $labels.reason }}.
          runbook: docs/monitoring.md#cadreworkstuck
      - alert: CadrePersonAwaited
        expr: max by (reason) (cadre_issue_oldest_seconds{job="cadre",needs_person="true",status!~"backlog|blocked"}) > 3 * 86400
        for: 5m
        labels:
          job: cadre
          severity: info
        annotations:
          summary: "An issue has waited {{ $value | humanizeDuration }} for a person: {{ $labels.reason }}."
          runbook: docs/monitoring.md#cadrepersonawaited
      - alert: CadreRunsInterrupted
        expr: sum by (runtime) (max by (kind, runtime, outcome) (max_over_time(cadre_runs_total{job="cadre",outcome="interrupted"}[30m])) - min by (kind, runtime, outcome) (min_over_time(cadre_runs_total{job="cadre",outcome="interrupted"}[30m]))) >= 10
        for: 15m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: "{{ $value }} runs on {{ $labels.runtime }} were interrupted in half an hour."
          runbook: docs/monitoring.md#cadrerunsinterrupted
      - alert: CadreApiFailing
        expr: (sum(rate(cadre_api_call_seconds_count{job="cadre",code=~"Internal|Unavailable|Unknown|DataLoss"}[5m])) or vector(0)) / (sum(rate(cadre_api_call_seconds_count{job="cadre"}[5m])) > 0) > 0.05
        for: 10m
        labels:
          job: cadre
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of API calls fail."
          runbook: docs/monitoring.md#cadreapifailing
      - alert: CadreApiSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(cadre_api_call_seconds_bucket{job="cadre"}[5m]))) > 2.5
        for: 15m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: A tenth of API calls take over {{ $value | humanizeDuration }}.
          runbook: docs/monitoring.md#cadreapislow
      - alert: CadreDeliveryGivenUp
        expr: sum by (type) (increase(cadre_deliveries_total{job="cadre",outcome="given_up"}[1h])) > 0
        for: 1m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: A notice did not reach a sink of type {{ $labels.type }}.
          runbook: docs/monitoring.md#cadredeliverygivenup
      - alert: CadreForgeBacklog
        expr: max(cadre_forge_queue_depth{job="cadre"}) > 2 * sum(cadre_ready{job="cadre",service="forge"})
        for: 30m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: "{{ $value }} jobs wait for the Forge."
          runbook: docs/monitoring.md#cadreforgebacklog
      - alert: CadreForgeFailing
        expr: sum(increase(cadre_forge_jobs_total{job="cadre",outcome="failed"}[30m])) >= 3
        for: 5m
        labels:
          job: cadre
          severity: warning
        annotations:
          summary: The Forge's jobs keep failing.
          runbook: docs/monitoring.md#cadreforgefailing
