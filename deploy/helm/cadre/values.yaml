# docs/operations.md explains these. values.schema.json refuses a key that is not here.

# The start of every object's name. By default the release's, with `cadre` in it.
fullnameOverride: ''

images:
  # Where the four images of docker/Dockerfile were pushed, such as registry.example.com/platform.
  registry: localhost
  # By default the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  # Names of Secrets. Runs need the same ones in their namespace.
  pullSecrets: []
  nats: docker.io/library/nats:2.15.3-alpine
  postgresql: docker.io/library/postgres:17
  eventstore: docker.io/eventstore/eventstore:24.10

# Where people reach the console. By default it follows from `ingress`.
publicUrl: ''
logLevel: info
clusterDomain: cluster.local

# Stops every service, and starts a pod from which `cadre restore` can fill the log.
maintenance: false

# The operator, who is an admin of every workspace.
admin:
  user: admin
  # With the key `token`. By default one is generated.
  existingSecret: ''

# Sign-in through an identity provider. Without an issuer there are only tokens.
oidc:
  issuer: ''
  clientId: ''
  # With the key `client-secret`. A public client has none.
  existingSecret: ''
  cliClientId: ''
  audiences: []
  scopes: []
  userClaim: email
  groupsClaim: groups
  sessionHours: 8

api:
  # The limits of docs/api.md, at each gateway.
  callsPerSecond: 1000
  failuresPerSecond: 100
  streams: 256
  # A kubernetes.io/tls Secret, with which the gateway itself speaks TLS.
  tlsSecret: ''

audit:
  # With the key `key.pem`, an Ed25519 private key. By default one is generated.
  existingSecret: ''

# Names of Secrets. Each key of a `variables` Secret becomes a variable. A `gitFiles` Secret has
# `git-credentials`, or `ssh-privatekey` and `known_hosts`.
credentials:
  # For the router, planner, executor, reviewer and integrator.
  read: { variables: '', gitFiles: '' }
  # For the integrator alone, with the secrets of actions.
  push: { variables: '', gitFiles: '' }
  # Models' keys and set-up secrets, for the planner, executor, reviewer and integrator.
  runs: { variables: '' }
  # For the notifier alone.
  notify: { variables: '' }
  # HF_TOKEN, for the Forge alone.
  forge: { variables: '' }

# Certificate authorities that the services trust beside the public ones.
caBundle:
  configMap: ''
  key: ca.crt

# Each is applied by a Job at every install and upgrade:
#   acme:
#     config: { approvers: [dana], sources: { … } }    # cadre.yaml, as values or as text
#     team: { ceo: "---\nrole: ceo\nruntime: forge\n---\n" }
workspaces: {}

# For every service. Any of these keys can be set again under `services.NAME`.
defaults:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 75 }
  # Room for its git mirrors, which are made again when a pod is replaced.
  scratchSize: 20Gi
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''
  podAnnotations: {}
  serviceAccountAnnotations: {}
  # Further variables, by name.
  env: {}
  volumes: []
  volumeMounts: []
  # Further rules for its network policy.
  egress: []

services:
  gateway:
    autoscaling: { enabled: true }
    resources:
      requests: { cpu: 250m }
  executor:
    resources:
      requests: { cpu: 250m, memory: 512Mi }
      limits: { memory: 2Gi }
  integrator:
    resources:
      limits: { memory: 2Gi }
  forge:
    replicas: 1
    resources:
      requests: { cpu: '2', memory: 4Gi }
      limits: { memory: 8Gi }

forge:
  gpu:
    # false gives a Forge on the CPU, and the rest of this section is then unused.
    enabled: true
    resource: nvidia.com/gpu
    count: 1
    runtimeClassName: ''
    nodeSelector: {}
    tolerations:
      - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
  # A mirror of the model hub.
  hubUrl: ''
  cache:
    # With false, every new pod downloads its models.
    enabled: true
    existingClaim: ''
    size: 20Gi
    storageClass: ''
    # Several instances need ReadWriteMany.
    accessMode: ReadWriteOnce
  # Scales on queued plus running jobs. It needs KEDA, and a Prometheus that scrapes the Forge.
  keda:
    enabled: false
    prometheusUrl: ''
    minReplicas: 1
    maxReplicas: 4
    jobsPerReplica: 2

# Every run is a Job in a namespace of its own.
runs:
  # By default RELEASE_NAMESPACE-FULLNAME-runs, without the repeat where the two are the same.
  namespace: ''
  createNamespace: true
  # For planning, and for sources that name no `image`. By default the runner image.
  image: ''
  # Such as gvisor or kata.
  runtimeClassName: ''
  # Memory is reserved in full, so a run that is killed for it has used too much itself.
  resources:
    requests: { cpu: 500m, ephemeral-storage: 2Gi }
    limits: { memory: 4Gi, ephemeral-storage: 20Gi }
  # How long a pod may take to start, wait for its worker, and live.
  startSeconds: 300
  patienceSeconds: 30
  deadlineSeconds: 43200
  annotations: {}
  nodeSelector: {}
  tolerations: []

nats:
  # A password for each service under its name, and `migrate`, `system` and `route`. By default
  # they are generated.
  existingSecret: ''
  # Servers, and so copies of every stream.
  replicas: 3
  external:
    # With it no server is installed.
    url: ''
    # Through which every service checks that the server syncs before it acknowledges.
    monitorUrl: ''
    skipFsyncCheck: false
  storage: { size: 50Gi, storageClass: '' }
  resources:
    requests: { cpu: 500m, memory: 1Gi }
    limits: { memory: 2Gi }
  nodeSelector: {}
  tolerations: []

postgresql:
  # With the key `password`. By default one is generated.
  existingSecret: ''
  external:
    # A Secret with the key `url`. With it no server is installed.
    urlSecret: ''
  storage: { size: 10Gi, storageClass: '' }
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 1Gi }
  nodeSelector: {}
  tolerations: []

eventstore:
  # Keeps the log in EventStoreDB. Choose before the first install.
  enabled: false
  external:
    # A Secret with the key `url`. With it no server is installed.
    urlSecret: ''
  storage: { size: 50Gi, storageClass: '' }
  resources:
    requests: { cpu: 500m, memory: 2Gi }
    limits: { memory: 4Gi }
  nodeSelector: {}
  tolerations: []

ingress:
  enabled: false
  className: ''
  # The console, gRPC-Web and JSON.
  host: ''
  annotations: {}
  # Without it, the controller's own certificate is used.
  tlsSecret: ''
  grpc:
    # Without it there is no ingress for gRPC. The CLI works through `host` too.
    host: ''
    annotations: {}

networkPolicy:
  enabled: true
  # Peers that may call the gateway. None means everyone.
  clients: []
  # Peers that may read /metrics.
  prometheus:
    - namespaceSelector: {}
      podSelector:
        matchLabels: { app.kubernetes.io/name: prometheus }
  dns:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
  # For the services that start runs.
  apiServer:
    - ports: [{ port: 443 }, { port: 6443 }]
  # Git hosts, model APIs, package registries, the identity provider, webhooks and mail. The
  # exceptions are where clouds serve a node's credentials.
  outside:
    - to:
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16, 100.100.100.200/32] }
        - ipBlock: { cidr: '::/0', except: ['fe80::/10', 'fd00:ec2::/32', 'fd20:ce::/32'] }
      ports: [{ port: 22 }, { port: 80 }, { port: 443 }, { port: 465 }, { port: 587 }]
  # For stores that the chart does not install.
  external:
    nats:
      - ports: [{ port: 4222 }, { port: 8222 }]
    postgresql:
      - ports: [{ port: 5432 }]
    eventstore:
      - ports: [{ port: 2113 }]

monitoring:
  serviceMonitors: { enabled: false, labels: {}, interval: 30s }
  rules: { enabled: false, labels: {} }
  dashboards:
    enabled: true
    labels: { grafana_dashboard: '1' }
