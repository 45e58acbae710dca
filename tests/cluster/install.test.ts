import { startKubernetes, type TestKubernetes } from '@cadre/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { install, type Manifests } from './chart.js';
import { FORMS } from './forms.js';

let kubernetes: TestKubernetes;

/** It takes any fields: the operators' own definitions are not at hand. */
function definition(group: string, version: string, kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

function generated(objects: Manifests) {
  const secrets = objects.ofKind('Secret').filter(({ type }) => type === 'Opaque');
  return Object.fromEntries(secrets.map(({ metadata, data }) => [metadata.name, data]));
}

beforeAll(async () => {
  kubernetes = await startKubernetes();
  const items = [
    definition('keda.sh', 'v1alpha1', 'ScaledObject'),
    definition('monitoring.coreos.com', 'v1', 'ServiceMonitor'),
    definition('monitoring.coreos.com', 'v1', 'PrometheusRule'),
  ];
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await kubernetes.kubectl(['create', '--validate=false', '--filename', '-'], list);
  await kubernetes.kubectl(['wait', '--for', 'condition=Established', 'crd', '--all']);
});

afterAll(() => kubernetes[Symbol.asyncDispose]());

test.each([
  ['default', ['admin', 'audit', 'nats', 'postgresql']],
  ['gpu', ['admin', 'audit', 'nats', 'postgresql']],
  ['eventstore', ['admin', 'audit', 'nats', 'postgresql']],
  ['external', []],
] as const)(
  'the %s form installs and upgrades under Pod Security restricted',
  async (form, secrets) => {
    const namespace = `form-${form}`;
    await kubernetes.createNamespace(namespace);
    const first = await install(kubernetes, namespace, FORMS[form]);
    const images = { ...('images' in FORMS[form] && FORMS.external.images), tag: 'next' };
    const second = await install(kubernetes, namespace, { ...FORMS[form], images });

    expect(first.warnings + second.warnings).toBe('');
    for (const { containers } of [second.objects.pods.gateway, second.objects.pods.migrate])
      expect(containers[0].image).toMatch(/cadre-services:next$/);
    expect(second.objects.ofKind('Job')).toHaveLength(first.objects.ofKind('Job').length);
    expect(Object.keys(generated(first.objects))).toEqual(secrets.map((name) => `cadre-${name}`));
    expect(generated(second.objects)).toEqual(generated(first.objects));
  },
);

test('maintenance stops the services, and a pod that is not restricted draws a warning', async () => {
  await kubernetes.createNamespace('stopped');
  const router = { volumes: [{ name: 'host', hostPath: { path: '/srv' } }] };
  const values = { maintenance: true, services: { router } };
  const { warnings, objects } = await install(kubernetes, 'stopped', values);

  expect(warnings.match(/would violate PodSecurity/g)).toHaveLength(1);
  expect(objects.ofKind('Deployment').filter(({ spec }) => spec.replicas > 0)).toEqual([]);
  expect(objects.pods.maintenance.containers[0].env).toContainEqual({
    name: 'CADRE_NATS_USER',
    value: 'migrate',
  });
});

test('the volume of a lone NATS server is not made part of a cluster', async () => {
  await kubernetes.createNamespace('grown');
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'data-cadre-nats-0', namespace: 'grown' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  };
  await kubernetes.kubectl(['create', '--validate=false', '-f', '-'], JSON.stringify(claim));
  await expect(install(kubernetes, 'grown', {})).rejects.toThrow('cannot go from 1 to 3');
});
