# The services apart, on one machine. docs/operations.md says how to start it.
name: cadre

x-variables: &variables
  CADRE_NATS_URL: nats://nats:4222
  CADRE_NATS_MONITOR_URL: http://nats:8222
  CADRE_NATS_TOKEN: ${NATS_TOKEN:?set it in docker/.env}
  CADRE_EVENTSTORE_URL: ${CADRE_EVENTSTORE_URL:-}
  CADRE_PUBLIC_URL: ${CADRE_PUBLIC_URL:-http://127.0.0.1:7420}

x-stores: &stores
  nats: { condition: service_healthy }
  eventstore: { condition: service_healthy, required: false }

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile
  target: services

x-service: &service
  build: *build
  environment: *variables
  depends_on: *stores
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: [/tmp]
  volumes: [/var/lib/cadre]
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(+!r.ok))"]
    interval: 15s
    start_period: 60s

x-worker: &worker
  <<: *service
  # Docker's default profiles forbid the namespaces that bubblewrap makes for each run.
  security_opt:
    - no-new-privileges:true
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined
  env_file:
    - &read { path: read.env, required: false }
    - &runs { path: runs.env, required: false }

services:
  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *variables
      CADRE_ADMIN_TOKEN: ${CADRE_ADMIN_TOKEN:?set it in docker/.env}
    env_file: [{ path: gateway.env, required: false }]
    ports: ['127.0.0.1:7420:8080', '127.0.0.1:7421:8081']

  planner: { <<: *worker, command: [serve, planner] }
  executor: { <<: *worker, command: [serve, executor] }
  reviewer: { <<: *worker, command: [serve, reviewer] }
  router: { <<: *service, command: [serve, router], env_file: [*read] }
  approval: { <<: *service, command: [serve, approval] }

  integrator:
    <<: *worker
    command: [serve, integrator]
    env_file: [*read, *runs, { path: push.env, required: false }]

  notifier:
    <<: *service
    command: [serve, notifier]
    env_file: [{ path: notify.env, required: false }]

  forge:
    <<: *service
    build: { <<: *build, target: forge }
    env_file: [{ path: forge.env, required: false }]
    volumes: [/var/lib/cadre, models:/var/cache/cadre]

  projector:
    <<: *service
    command: [serve, projector]
    environment:
      <<: *variables
      CADRE_DATABASE_URL: postgres://cadre@postgres/cadre
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    depends_on:
      <<: *stores
      postgres: { condition: service_healthy }
    # It holds the audit key.
    volumes: [projector:/var/lib/cadre]

  nats:
    image: docker.io/library/nats:2.15.3-alpine
    command: [--config, /etc/nats/nats.conf]
    environment:
      # nats-server parses the value, and would take some tokens for numbers.
      NATS_TOKEN: "'${NATS_TOKEN}'"
    restart: unless-stopped
    volumes: [./nats.conf:/etc/nats/nats.conf:ro, nats:/data]
    healthcheck:
      test: [CMD, wget, -q, --spider, http://127.0.0.1:8222/healthz]
      interval: 5s
      start_period: 60s

  postgres:
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: cadre
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    restart: unless-stopped
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cadre]
      interval: 5s
      start_period: 60s

  eventstore:
    profiles: [eventstore]
    image: docker.io/eventstore/eventstore:24.10
    environment:
      EVENTSTORE_INSECURE: 'true'
      EVENTSTORE_TELEMETRY_OPTOUT: 'true'
    restart: unless-stopped
    volumes: [eventstore:/var/lib/eventstore]
    healthcheck:
      test: [CMD, curl, --fail, http://127.0.0.1:2113/health/live]
      interval: 5s
      start_period: 60s

  prometheus:
    image: docker.io/prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ../deploy/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../deploy/helm/cadre/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ['127.0.0.1:9090:9090']

  grafana:
    image: docker.io/grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in docker/.env}
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
    restart: unless-stopped
    volumes:
      - ../deploy/monitoring/grafana:/etc/grafana/provisioning:ro
      - ../deploy/helm/cadre/files/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ['127.0.0.1:3000:3000']

volumes:
  eventstore:
  grafana:
  models:
  nats:
  postgres:
  projector:
  prometheus:
