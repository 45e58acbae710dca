// Cuts the operations that Cadre uses out of GitHub's API description, which is far too large to install.
// Usage: node tests/github/cut-description.mjs FOLDER_OF_THE_PACKAGE_@octokit/openapi
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const OPERATIONS = [
  ...['repos/get', 'repos/get-collaborator-permission-level', 'repos/list-commit-statuses-for-ref'],
  ...['pulls/list', 'pulls/get', 'pulls/create', 'pulls/update'],
  ...['pulls/list-reviews', 'pulls/list-review-comments'],
  ...['checks/list-for-ref', 'checks/list-annotations'],
  ...['apps/get-repo-installation', 'apps/create-installation-access-token'],
  ...['actions/list-workflow-runs-for-repo', 'actions/list-jobs-for-workflow-run'],
  'actions/download-job-logs-for-workflow-run',
];
const PROSE = /^(description|summary|title|examples?|externalDocs|tags|x-.*)$/;

const read = (name) => readFileSync(join(process.argv[2], name), 'utf8');
const whole = JSON.parse(read('generated/api.github.com.json'));
const components = {};

/** A copy without prose. Under `properties` and `headers`, the keys are names. */
function cut(node, keysAreNames = false) {
  if (Array.isArray(node)) return node.map((item) => cut(item));
  if (typeof node !== 'object' || node === null) return node;
  const [, , kind, name] = node.$ref?.split?.('/') ?? [];
  if (name && !(name in (components[kind] ??= {}))) {
    components[kind][name] = undefined;
    components[kind][name] = cut(whole.components[kind][name]);
  }
  const kept = Object.entries(node).filter(([key]) => keysAreNames || !PROSE.test(key));
  return Object.fromEntries(
    kept.map(([key, value]) => [
      key,
      cut(value, !keysAreNames && /^(properties|headers)$/.test(key)),
    ]),
  );
}

const operations = Object.entries(whole.paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .filter(([, { operationId }]) => OPERATIONS.includes(operationId))
    .map(([method, operation]) => ({ method: method.toUpperCase(), path, ...cut(operation) })),
);
const { name, version } = JSON.parse(read('package.json'));
const source = { name, version, license: read('LICENSE') };
writeFileSync(
  join(import.meta.dirname, 'fixtures/description.json'),
  `${JSON.stringify({ source, operations, components })}\n`,
);
