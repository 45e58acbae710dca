import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ALERTS, RULE_FILE } from './alerts.js';
import { DASHBOARDS } from './dashboards/index.js';

const FILES = '../../helm/cadre/files';
const near = (path: string) => resolve(import.meta.dirname, path);

// `npx vitest run deploy/monitoring --update` writes the files again.
test.each(Object.entries(DASHBOARDS))('the %s dashboard is current', async (name, dashboard) => {
  await expect(`${JSON.stringify(dashboard, null, 2)}\n`).toMatchFileSnapshot(
    `${FILES}/dashboards/${name}.json`,
  );
});

test('the alert rules are current', async () => {
  const header = '# Generated from deploy/monitoring/src/alerts.ts.\n';
  await expect(header + stringify(RULE_FILE, { lineWidth: 0 })).toMatchFileSnapshot(
    `${FILES}/alerts.yaml`,
  );
});

test('every alert has a runbook entry, and every entry an alert', () => {
  const manual = readFileSync(near('../../../docs/monitoring.md'), 'utf8');
  expect(manual.match(/(?<=^### )Cadre\w+$/gm)).toEqual(Object.keys(ALERTS));
});

test("promtool passes the Compose file's configuration", async () => {
  const { stdout } = await execa`promtool check config --syntax-only ${near('../prometheus.yml')}`;
  expect(stdout).toContain('SUCCESS');
});
