import { expect, test } from 'vitest';
import { proposeCommands } from './index.js';

const propose = (files: Record<string, string>) =>
  proposeCommands({ paths: Object.keys(files), manifests: new Map(Object.entries(files)) });
const app = { 'package.json': '\uFEFF{"scripts":{"test":"jest"},"devDependencies":{"jest":"1"}}' };

test.each([
  [{ ...app, 'package-lock.json': '' }, 'npm ci', 'npm test', 'registry.npmjs.org'],
  [app, 'npm install --no-package-lock', 'npm test', 'registry.npmjs.org'],
  [
    { ...app, 'pnpm-lock.yaml': '' },
    'pnpm install --frozen-lockfile',
    'pnpm test',
    'registry.npmjs.org',
  ],
  [
    { ...app, 'yarn.lock': '', '.yarnrc.yml': '' },
    'yarn install --immutable',
    'yarn test',
    'registry.yarnpkg.com',
  ],
  [
    { ...app, 'bun.lock': '' },
    'bun install --frozen-lockfile',
    'bun run test',
    'registry.npmjs.org',
  ],
  [{ 'package.json': '{"scripts":{"test":"node --test"}}' }, '', 'npm test', undefined],
  [
    { 'package.json': '{"scripts":{"test":"echo no test specified","build":"x"}}' },
    '',
    'npm run build',
    undefined,
  ],
  [{ 'package.json': '{' }, '', '', undefined],
  [{ 'ui/package.json': app['package.json'] }, '', '', undefined],
  [
    { 'requirements.txt': 'flask', 'tests/test_a.py': '' },
    'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest',
    '.venv/bin/python -m pytest',
    'pypi.org',
  ],
  [
    { 'pyproject.toml': '', 'uv.lock': '', 'manage.py': '' },
    'uv sync --frozen --all-extras',
    '.venv/bin/python manage.py test',
    'pypi.org',
  ],
  [{ 'go.mod': '' }, '', 'go test ./...', undefined],
  [
    { 'Cargo.toml': '', 'Cargo.lock': '' },
    'cargo fetch --locked',
    'cargo test --offline',
    'index.crates.io',
  ],
  [
    { 'A.sln': '', 'src/A.csproj': '' },
    'dotnet restore',
    'dotnet test --no-restore',
    'api.nuget.org',
  ],
  [
    { ...app, 'go.mod': '', 'go.sum': '', 'package-lock.json': '' },
    'npm ci && go mod download',
    'npm test && go test ./...',
    'registry.npmjs.org',
  ],
])('project %#', (files, setup, check, registry) => {
  const proposed = propose(files);
  expect([proposed.setup, proposed.check, proposed.network[0]]).toEqual([setup, check, registry]);
});
