import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SERVICE_NAMES } from '@cadre/domain';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CHART, render, type Manifest, type Manifests } from './chart.js';
import { FORMS } from './forms.js';

const WORKERS = ['executor', 'integrator', 'planner', 'reviewer'];
let usual: Manifests;
let external: Manifests;

beforeAll(async () => {
  [usual, external] = await Promise.all([render(), render(FORMS.external)]);
});

function podsWhere(objects: Manifests, holds: (pod: Manifest) => boolean) {
  return Object.keys(objects.pods)
    .filter((name) => holds(objects.pods[name]))
    .sort();
}

function variables({ containers }: Manifest) {
  return Object.fromEntries(containers[0].env.map(({ name, value }: Manifest) => [name, value]));
}

test.each([
  ['push-variables', ['integrator']],
  ['push-files', ['integrator']],
  ['read-variables', [...WORKERS, 'router']],
  ['read-files', ['executor', 'planner', 'reviewer', 'router']],
  ['model-keys', WORKERS],
  ['sinks', ['notifier']],
  ['hub', ['forge']],
  ['signing', ['projector']],
  ['database', ['migrate', 'projector']],
  ['operator', ['apply', 'gateway']],
  ['sign-in', ['gateway']],
  ['gateway-tls', ['gateway']],
])('the Secret %s reaches only %j', (secret, holders) => {
  const names = new RegExp(`"(name|secretName)":"${secret}"`);
  expect(podsWhere(external, (pod) => names.test(JSON.stringify(pod)))).toEqual(holders);
});

test('only the workers can call the API server, and only about the namespace of runs', () => {
  expect(podsWhere(usual, (pod) => pod.automountServiceAccountToken !== false)).toEqual(WORKERS);
  const rights = usual.ofKind('Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding');
  expect(rights.map(({ metadata }) => metadata.namespace)).toEqual(['cadre-runs', 'cadre-runs']);
});

test("a run may reach only the gateway's relay, even with the other policies off", async () => {
  const [policy, ...others] = (await render({ networkPolicy: { enabled: false } })).ofKind(
    'NetworkPolicy',
  );
  const { labels } = JSON.parse(variables(usual.pods.executor).CADRE_RUN_POD);
  expect(others).toEqual([]);
  expect(policy.spec).toEqual({
    podSelector: { matchLabels: { ...labels, 'app.kubernetes.io/component': 'run' } },
    policyTypes: ['Ingress', 'Egress'],
    egress: [
      {
        to: [
          {
            namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'cadre' } },
            podSelector: usual.named('Deployment', 'cadre-gateway').spec.selector,
          },
        ],
        ports: [{ port: Number(variables(usual.pods.gateway).CADRE_RELAY_PORT) }],
      },
    ],
  });
});

test("a pod's policy lets it reach each store that its variables name, and the store lets it in", async () => {
  const objects = await render(FORMS.eventstore);
  const allows = (pod: string, rules: string, side: string, peer: string, port: number) =>
    objects
      .named('NetworkPolicy', `cadre-${pod}`)
      .spec[rules].some(
        (rule: Manifest) =>
          rule[side]?.[0].podSelector?.matchExpressions[0].values.includes(peer) &&
          rule.ports.some((each: Manifest) => each.port === port),
      );
  const links = [...SERVICE_NAMES, 'migrate'].flatMap((pod) =>
    [...JSON.stringify(objects.pods[pod]).matchAll(/cadre-(\w+)\.cadre\.svc[\w.]+:(\d+)/g)]
      .map(([, store, port]) => ({ pod, store: store!, port: Number(port) }))
      .filter(({ store }) => store !== 'gateway'),
  );
  expect(new Set(links.map(({ port }) => port))).toEqual(new Set([4222, 8222, 5432, 2113]));
  for (const { pod, store, port } of links) {
    expect(allows(pod, 'egress', 'to', store, port), `${pod} to ${store}`).toBe(true);
    expect(allows(store, 'ingress', 'from', pod, port), `${store} from ${pod}`).toBe(true);
  }
  expect(allows('postgresql', 'ingress', 'from', 'executor', 5432)).toBe(false);
});

test('the Forge asks for a GPU and rolls out with one, and one value gives a CPU Forge', async () => {
  const [gpu, cpu] = await Promise.all([render(FORMS.gpu), render(FORMS.eventstore)]);
  expect(gpu.pods.forge).toMatchObject({
    runtimeClassName: 'nvidia',
    nodeSelector: { 'nvidia.com/gpu.present': 'true' },
    tolerations: [{ key: 'nvidia.com/gpu' }],
    containers: [
      { image: 'localhost/cadre-forge-cuda:0.1.0', resources: { limits: { 'nvidia.com/gpu': 1 } } },
    ],
  });
  const { spec } = gpu.named('Deployment', 'cadre-forge');
  expect([spec.replicas, spec.strategy.rollingUpdate.maxSurge]).toEqual([undefined, 0]);
  expect(variables(gpu.pods.forge).CADRE_FORGE_GPU).toBe('cuda');
  expect(variables(cpu.pods.forge).CADRE_FORGE_GPU).toBe('off');
  expect(JSON.stringify(cpu.all)).not.toMatch(/nvidia|forge-cuda/);
});

test("a service's own values win over the defaults, even false and 0", async () => {
  const objects = await render({
    defaults: { autoscaling: { enabled: true }, env: { A: 'all', LARGE: 10_000_000 } },
    services: { router: { replicas: 0, autoscaling: { enabled: false }, env: { A: 'own' } } },
    api: { callsPerSecond: 0 },
  });
  expect(objects.named('Deployment', 'cadre-router').spec.replicas).toBe(0);
  expect(objects.ofKind('HorizontalPodAutoscaler')).toHaveLength(8);
  expect(variables(objects.pods.router)).toMatchObject({ A: 'own', LARGE: '10000000' });
  expect(variables(objects.pods.gateway)).toMatchObject({ A: 'all', CADRE_API_RATE: '0' });
});

test.each([
  [{ services: { exector: {} } }, 'exector'],
  [{ nats: { replicas: 2 } }, '/nats/replicas'],
  [{ runs: { namespace: 'cadre' } }, 'runs.namespace must differ'],
  [{ nats: { external: { url: 'nats://bus' } } }, 'nats.external.monitorUrl'],
  [{ services: { forge: { replicas: 2 } } }, 'ReadWriteMany'],
  [
    { credentials: { read: { gitFiles: 'git' }, push: { gitFiles: 'git' } } },
    'only the integrator',
  ],
  [{ oidc: { issuer: 'https://id.example.com' } }, 'oidc.clientId'],
])('%j is refused', async (values, cause) => {
  await expect(render(values)).rejects.toMatchObject({ stderr: expect.stringContaining(cause) });
});

describe('services.yaml', () => {
  const table = parse(readFileSync(join(CHART, 'services.yaml'), 'utf8'));

  function sourceOf(...folders: string[]) {
    return folders
      .map((folder) => resolve(CHART, '../../..', folder))
      .flatMap((folder) =>
        readdirSync(folder, { recursive: true, encoding: 'utf8' })
          .filter((file) => /(?<!\.test|\.test-support)\.ts$/.test(file))
          .map((file) => readFileSync(join(folder, file), 'utf8')),
      )
      .join('\n');
  }

  test('names every service', () => {
    expect(Object.keys(table)).toEqual(SERVICE_NAMES);
  });

  // No one scenario takes every path, so the paths are also looked for in the code.
  test.each(SERVICE_NAMES)("allows each write and call in the %s's code", (name) => {
    const { writes = [], calls = [], members } = table[name];
    const code = sourceOf(`services/${name}/src`, ...(members ? ['libs/agents/src'] : []));
    const written = code.matchAll(/\.(?:change|ensure|begin)\(\s*(\w+)Aggregate/g);
    expect([...written].map(([, kind]) => kind).filter((kind) => !writes.includes(kind))).toEqual(
      [],
    );

    const called = [...code.matchAll(/\.call\(\s*(\w+)\.method\.(\w)(\w+)/g)]
      .filter(([, service]) => !calls.includes(`${service}.*`))
      .map(([, service, first, rest]) => `${service}.${first!.toUpperCase()}${rest}`);
    expect(called.filter((method) => !calls.includes(method))).toEqual([]);
  });
});
