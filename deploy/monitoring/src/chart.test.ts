import { resolve } from 'node:path';
import { SERVICE_NAMES } from '@cadre/domain';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { ALERTS } from './alerts.js';
import { DASHBOARDS } from './dashboards/index.js';
import { promtool } from './promtool.test-support.js';

const CHART = resolve(import.meta.dirname, '../../helm/cadre');
const JOB = 'tools/acme-cadre';

const input = stringify({
  api: { tlsSecret: 'gateway-tls' },
  caBundle: { configMap: 'authorities' },
  monitoring: {
    serviceMonitors: { enabled: true },
    rules: { enabled: true, labels: { release: 'prometheus' } },
  },
});
const { stdout } = await execa({ input })`helm template acme ${CHART} -n tools -f -`;
const objects = parseAllDocuments(stdout).map((document) => document.toJS());
const all = (kind: string) => objects.filter((object) => object?.kind === kind);

test("Grafana's sidecar finds the dashboards as they were generated", () => {
  const files = all('ConfigMap')
    .filter(({ metadata }) => metadata.labels.grafana_dashboard === '1')
    .flatMap(({ data }) => Object.entries<string>(data));
  expect(files.map(([name, json]) => [name, JSON.stringify(JSON.parse(json))]).sort()).toEqual(
    Object.entries(DASHBOARDS)
      .map(([name, each]) => [`cadre-${name}.json`, JSON.stringify(each)])
      .sort(),
  );
});

test("the alerts look at this release's metrics alone, and promtool passes them", async () => {
  const [{ metadata, spec }] = all('PrometheusRule');
  expect(metadata.labels.release).toBe('prometheus');
  const { rules } = spec.groups[0];
  expect(rules.map(({ alert }: { alert: string }) => alert)).toEqual(Object.keys(ALERTS));
  for (const { expr, labels } of rules) {
    expect(new Set(expr.match(/\{[^,}]*/g))).toEqual(new Set([`{job="${JOB}"`]));
    expect(labels).toMatchObject({ job: JOB, namespace: 'tools' });
  }
  expect(await promtool(['check', 'rules', 'spec'], { spec })).toBe('');
});

test("each service is scraped once, by its port's protocol, under that job", () => {
  const scraped = all('ServiceMonitor').flatMap(({ spec: { selector, endpoints } }) => {
    const [{ key, operator, values }] = selector.matchExpressions;
    const [{ port, scheme = 'http', relabelings }] = endpoints;
    expect(relabelings).toContainEqual({ targetLabel: 'job', replacement: JOB });
    const services = all('Service').filter(
      ({ metadata: { labels } }) =>
        Object.entries(selector.matchLabels).every(([name, value]) => labels[name] === value) &&
        values.includes(labels[key]) === (operator === 'In'),
    );
    for (const { spec } of services)
      expect(spec.ports).toContainEqual(
        expect.objectContaining({ name: port, appProtocol: scheme }),
      );
    return services.map(({ metadata }) => metadata.labels[key]);
  });
  expect(scraped.sort()).toEqual([...SERVICE_NAMES].sort());
});
