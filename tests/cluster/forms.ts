/** Values for each way in which the chart is installed. */
export const FORMS = {
  default: {},
  gpu: {
    forge: {
      gpu: { runtimeClassName: 'nvidia', nodeSelector: { 'nvidia.com/gpu.present': 'true' } },
      cache: { accessMode: 'ReadWriteMany' },
      keda: { enabled: true, prometheusUrl: 'http://prometheus.monitoring:9090' },
    },
    runs: { runtimeClassName: 'gvisor' },
    monitoring: { serviceMonitors: { enabled: true }, rules: { enabled: true } },
  },
  eventstore: { eventstore: { enabled: true }, forge: { gpu: { enabled: false } } },
  external: {
    images: { registry: 'registry.example.com/platform', pullSecrets: ['registry'] },
    nats: {
      existingSecret: 'bus',
      external: { url: 'tls://nats.example.com', monitorUrl: 'https://nats.example.com:8222' },
    },
    postgresql: { external: { urlSecret: 'database' } },
    eventstore: { external: { urlSecret: 'log' } },
    admin: { existingSecret: 'operator' },
    audit: { existingSecret: 'signing' },
    api: { tlsSecret: 'gateway-tls' },
    oidc: { issuer: 'https://id.example.com', clientId: 'cadre', existingSecret: 'sign-in' },
    caBundle: { configMap: 'authorities' },
    credentials: {
      read: { variables: 'read-variables', gitFiles: 'read-files' },
      push: { variables: 'push-variables', gitFiles: 'push-files' },
      runs: { variables: 'model-keys' },
      notify: { variables: 'sinks' },
      forge: { variables: 'hub' },
    },
    ingress: { enabled: true, host: 'cadre.example.com', grpc: { host: 'grpc.example.com' } },
    services: {
      executor: { autoscaling: { enabled: true }, env: { HTTPS_PROXY: 'http://proxy' } },
    },
    workspaces: {
      acme: { config: 'approvers: []\n', team: { ceo: '---\nrole: ceo\nruntime: forge\n---\n' } },
    },
  },
};
