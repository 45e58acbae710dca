import { fieldOf } from './fields.js';
import type { Ecosystem } from './manifest-formats.js';
import { readManifests, type SourceTree } from './manifests.js';
import { depthOf } from './tree.js';

/** Each is empty where there is nothing to propose. */
export interface ProposedCommands {
  readonly setup: string;
  readonly check: string;
  /** The public registries that `setup` needs. */
  readonly network: string[];
}

interface Project {
  readonly has: (path: string) => boolean;
  readonly any: (pattern: RegExp) => boolean;
  readonly text: (path: string) => string;
  readonly dependencies: readonly string[];
}

type Proposer = (project: Project) => Partial<ProposedCommands>;

const NPM = 'registry.npmjs.org';
const MAVEN = 'repo.maven.apache.org';

// Checks reach no network, so set-up has to fetch all that they need.
const PROPOSERS: Readonly<Partial<Record<Ecosystem, Proposer>>> = {
  npm: proposeForNpm,
  python: proposeForPython,
  go: ({ has }) => ({
    ...(has('go.sum') && {
      setup: 'go mod download',
      network: ['proxy.golang.org', 'sum.golang.org', 'storage.googleapis.com'],
    }),
    check: 'go test ./...',
  }),
  rust: ({ has }) => ({
    setup: has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch',
    check: 'cargo test --offline',
    network: ['index.crates.io', 'static.crates.io'],
  }),
  ruby: ({ has, any }) => ({
    setup: 'bundle config set --local path vendor/bundle && bundle install',
    check: firstOf(
      [any(/^spec\//), 'bundle exec rspec'],
      [has('bin/rails') && any(/^test\//), 'bin/rails test'],
      [has('Rakefile') && any(/^test\//), 'bundle exec rake test'],
    ),
    network: ['rubygems.org', 'index.rubygems.org'],
  }),
  php: ({ dependencies }) => ({
    setup: 'composer install --no-interaction',
    check: firstOf(
      [dependencies.includes('pestphp/pest'), 'vendor/bin/pest'],
      [dependencies.includes('phpunit/phpunit'), 'vendor/bin/phpunit'],
    ),
    network: ['repo.packagist.org', 'api.github.com', 'codeload.github.com'],
  }),
  jvm: proposeForJvm,
  dart: ({ dependencies, any }) => {
    const tool = dependencies.includes('flutter') ? 'flutter' : 'dart';
    return {
      setup: `${tool} pub get`,
      check: `${tool} ${any(/^test\//) ? 'test' : 'analyze'}`,
      network: ['pub.dev', 'storage.googleapis.com'],
    };
  },
  dotnet: () => ({
    setup: 'dotnet restore',
    check: 'dotnet test --no-restore',
    network: ['api.nuget.org'],
  }),
  terraform: () => ({
    setup: 'terraform init -backend=false -input=false',
    check: 'terraform validate',
    network: ['registry.terraform.io', 'releases.hashicorp.com'],
  }),
  helm: () => ({ check: 'helm lint .' }),
};

/** Set-up and check for the projects at a source's root. */
export function proposeCommands(tree: SourceTree): ProposedCommands {
  const paths = new Set(tree.paths);
  const hasSolution = tree.paths.some((path) => /^[^/]+\.slnx?$/.test(path));
  const manifests = readManifests(tree).filter(
    ({ path, ecosystem, broken }) =>
      !broken && (depthOf(path) === 0 || (ecosystem === 'dotnet' && hasSolution)),
  );
  const proposals = Object.entries(PROPOSERS).flatMap(([ecosystem, propose]) => {
    const own = manifests.filter((manifest) => manifest.ecosystem === ecosystem);
    if (own.length === 0) return [];
    return propose({
      has: (path) => paths.has(path),
      any: (pattern) => tree.paths.some((path) => pattern.test(path)),
      text: (path) => tree.manifests.get(path)?.trim() ?? '',
      dependencies: own.flatMap(({ main, dev }) => [...main, ...dev]),
    });
  });
  const joined = (step: 'setup' | 'check'): string =>
    proposals
      .map((each) => each[step])
      .filter(Boolean)
      .join(' && ');
  return {
    setup: joined('setup'),
    check: joined('check'),
    network: [...new Set(proposals.flatMap(({ network = [] }) => network))],
  };
}

function proposeForNpm({ has, text, dependencies }: Project): Partial<ProposedCommands> {
  const manifest: unknown = JSON.parse(text('package.json'));
  const tool =
    firstOf(
      [has('pnpm-lock.yaml'), 'pnpm'],
      [has('yarn.lock'), 'yarn'],
      [has('bun.lock') || has('bun.lockb'), 'bun'],
    ) || 'npm';
  const setup = firstOf(
    [tool === 'yarn' && has('.yarnrc.yml'), 'yarn install --immutable'],
    [tool !== 'npm', `${tool} install --frozen-lockfile`],
    [has('package-lock.json') || has('npm-shrinkwrap.json'), 'npm ci'],
    [true, 'npm install --no-package-lock'],
  );
  const script = ['test', 'typecheck', 'build', 'lint'].find((name) => {
    const command = fieldOf(manifest, 'scripts', name);
    return typeof command === 'string' && !command.includes('no test specified');
  });
  const installs =
    dependencies.length > 0 ||
    has('pnpm-workspace.yaml') ||
    fieldOf(manifest, 'workspaces') !== undefined;
  return {
    ...(installs && { setup, network: tool === 'yarn' ? ['registry.yarnpkg.com', NPM] : [NPM] }),
    // `bun test` is its own test runner, not the script.
    check:
      script && (script === 'test' && tool !== 'bun' ? `${tool} test` : `${tool} run ${script}`),
  };
}

function proposeForPython({ has, any, dependencies }: Project): Partial<ProposedCommands> {
  const pytest =
    dependencies.includes('pytest') || any(/(^|\/)(conftest|test_[^/]*|[^/]*_test)\.py$/);
  const django = has('manage.py') && !dependencies.includes('pytest');
  const tests = firstOf([django, 'manage.py test'], [pytest, '-m pytest']);
  const lists = [
    'requirements.txt',
    'requirements-dev.txt',
    'requirements-test.txt',
    'dev-requirements.txt',
  ];
  const targets = [
    firstOf([!has('requirements.txt') && (has('pyproject.toml') || has('setup.py')), '-e .']),
    ...lists.filter(has).map((list) => `-r ${list}`),
    firstOf([pytest && !django, 'pytest']),
  ].filter(Boolean);
  const setup = firstOf(
    [has('uv.lock'), 'uv sync --frozen --all-extras'],
    [has('poetry.lock'), 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install'],
    [has('Pipfile'), 'PIPENV_VENV_IN_PROJECT=1 pipenv install --dev'],
    [
      true,
      `python3 -m venv .venv${targets.length > 0 ? ` && .venv/bin/pip install ${targets.join(' ')}` : ''}`,
    ],
  );
  return {
    setup,
    check: tests && `.venv/bin/python ${tests}`,
    network: ['pypi.org', 'files.pythonhosted.org'],
  };
}

/** Both tools fetch their test plug-ins only when tests run, so set-up runs them and lets them fail. */
function proposeForJvm({ has }: Project): Partial<ProposedCommands> {
  if (has('pom.xml')) {
    const maven = has('mvnw') ? './mvnw' : 'mvn';
    return {
      setup: `${maven} -B test -Dmaven.test.failure.ignore=true`,
      check: `${maven} -B -o test`,
      network: [MAVEN],
    };
  }
  if (has('build.sbt')) return {};
  const gradle = `${has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
  return {
    setup: `${gradle} assemble && (${gradle} test || true)`,
    check: `${gradle} --offline test`,
    network: [
      MAVEN,
      'dl.google.com',
      'plugins.gradle.org',
      'plugins-artifacts.gradle.org',
      'services.gradle.org',
      'github.com',
      'release-assets.githubusercontent.com',
    ],
  };
}

function firstOf(...choices: (readonly [applies: boolean, text: string])[]): string {
  return choices.find(([applies]) => applies)?.[1] ?? '';
}
