global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: cadre
    # A service names itself in each metric. The label below is for `up`, which Prometheus adds.
    honor_labels: true
    # Compose gives a name the address of every replica.
    dns_sd_configs:
      - type: A
        port: 8080
        names:
          - gateway
          - planner
          - router
          - executor
          - forge
          - reviewer
          - approval
          - integrator
          - notifier
          - projector
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
