import { nameOf, SourceRole } from '@cadre/contracts';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classifySource, manifestPaths } from './index.js';

function classify(files: Record<string, string>, place = {}) {
  const paths = Object.keys(files);
  const manifests = new Map(manifestPaths(paths).map((path) => [path, files[path]!]));
  const { role, evidence } = classifySource({
    name: 'acme',
    repo: '/srv/acme',
    paths,
    manifests,
    ...place,
  });
  return { role: nameOf(SourceRole, role), evidence };
}

const versions = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, '1']));
const npm = (main: string, dev = '', path = 'package.json') => ({
  [path]: JSON.stringify({ dependencies: versions(main), devDependencies: versions(dev) }),
});
const empty = (paths: string) => Object.fromEntries(paths.split(' ').map((path) => [path, '']));
const USUAL = empty('README.md Dockerfile compose.yaml .github/workflows/ci.yml');

describe('manifests', () => {
  test.each([
    ['frontend', 'package.json', '{"dependencies":{"@angular/core":"1"}}'],
    ['backend', 'services/orders/package.json', '{"dependencies":{"@nestjs/core":"1"}}'],
    ['backend', 'requirements.txt', '# web\nDjango[argon2]>=5\n'],
    ['backend', 'requirements/base.txt', 'flask==3\n'],
    ['backend', 'pyproject.toml', '[project]\ndependencies = ["FastAPI>=0.1"]\n'],
    ['backend', 'pyproject.toml', '[tool.poetry.dependencies]\nflask = "3"\n'],
    ['backend', 'Pipfile', '[packages]\nflask = "*"\n'],
    ['backend', 'setup.py', 'setup(install_requires=["a[b]", \'flask>=3\'])\n'],
    ['backend', 'setup.cfg', '[options]\ninstall_requires =\n  click\n  flask\n'],
    ['backend', 'go.mod', 'module x\nrequire (\n\tgithub.com/labstack/echo/v4 v4.1.0\n)\n'],
    ['other', 'go.mod', 'module x\nrequire github.com/gin-gonic/gin v1.9.0 // indirect\n'],
    ['backend', 'Gemfile', "gem 'rails', '~> 7'\n"],
    ['other', 'Gemfile', "# gem 'rails'\ngem 'rubocop-rails'\n"],
    ['backend', 'composer.json', '{"require":{"laravel/framework":"^11"}}'],
    ['backend', 'pom.xml', '<groupId>org.springframework.boot</groupId>'],
    ['other', 'pom.xml', '<!-- <groupId>io.quarkus</groupId> --><groupId>junit</groupId>'],
    ['backend', 'build.gradle.kts', 'implementation("io.ktor:ktor-server-core:3")\n'],
    ['other', 'build.gradle.kts', 'implementation("io.ktor:ktor-client-core:3")\n'],
    ['mobile', 'app/build.gradle', "plugins { id 'com.android.application' }\n"],
    ['backend', 'Cargo.toml', '[workspace.dependencies]\naxum = "0.7"\n'],
    ['frontend', 'Cargo.toml', '[dependencies]\nleptos = "0.7"\n'],
    ['mobile', 'pubspec.yaml', 'dependencies:\n  flutter:\n    sdk: flutter\n'],
    ['backend', 'src/Acme/Acme.csproj', '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>'],
    [
      'frontend',
      'A.csproj',
      '<Project Sdk="Microsoft.NET.Sdk.BlazorWebAssembly"><PackageReference Include="Microsoft.AspNetCore.Components.Authorization" /></Project>',
    ],
    ['mobile', 'A.csproj', '<Project Sdk="Microsoft.NET.Sdk"><UseMaui>true</UseMaui></Project>'],
    ['backend', 'Package.swift', '.package(url: "https://example.com/vapor/vapor.git", from: "4")'],
    ['backend', 'mix.exs', '[{:phoenix, "~> 1.7"}]'],
    ['infra', 'envs/prod/main.tf', 'provider "aws" {}\n'],
    ['infra', 'charts/acme/Chart.yaml', 'name: acme\n'],
  ])('%s from %s, however it was saved', (role, path, text) => {
    const clean = classify({ ...USUAL, [path]: text });
    expect(clean.role).toBe(role);
    expect(classify({ ...USUAL, [path]: `\uFEFF${text.replaceAll('\n', '\r\n')}` })).toEqual(clean);
  });

  test('the evidence names files and packages, and what could not be read', () => {
    expect(classify({ ...npm('express pg left-pad'), 'ui/package.json': '{' }).evidence).toEqual([
      'package.json depends on express',
      'package.json depends on pg',
      'ui/package.json could not be parsed',
    ]);
  });

  test('no content is a crash', () => {
    const names = [
      'package.json',
      'pubspec.yaml',
      'Chart.yaml',
      'Cargo.toml',
      'setup.py',
      'go.mod',
    ];
    fc.assert(
      fc.property(fc.constantFrom(...names), fc.oneof(fc.string(), fc.json()), (name, text) => {
        expect(classify({ [name]: text }).evidence).not.toEqual([]);
      }),
      { seed: 12 },
    );
  });

  test("only a source's own are read, nearest first and only so many", () => {
    const others = 'node_modules/a examples/b test/fixtures/c vendor/d docs'.split(' ');
    const many = Array.from({ length: 500 }, (_, index) => `packages/p${index}`);
    const picked = manifestPaths([
      ...[...others, ...many].map((dir) => `${dir}/package.json`),
      'go.mod',
    ]);
    expect(picked).toHaveLength(60);
    expect(picked.filter((path) => !path.startsWith('packages/'))).toEqual(['go.mod']);
  });
});

describe('weighing', () => {
  test.each([
    ['one build tool against two server packages', 'backend', npm('express', 'vite prisma')],
    ['type definitions and test runners', 'other', npm('nextra-x', '@types/express vitest')],
    ['a server that only tests use', 'frontend', npm('vue', 'express')],
    ['a web framework with a database', 'frontend', npm('next react-dom @prisma/client', 'prisma')],
    [
      'a server framework with its assets',
      'backend',
      {
        ...npm('vue', 'vite tailwindcss'),
        artisan: '',
        'composer.json': '{"require":{"laravel/framework":"1"}}',
      },
    ],
    [
      'a service with its deployment',
      'backend',
      { ...npm('express'), ...empty('deploy/main.tf helm/Chart.yaml') },
    ],
    ['a library with its deployment', 'other', empty('a.go b.go deploy/main.tf')],
    ['a library with its manual', 'other', empty('a.py b.py mkdocs.yml docs/index.md')],
    [
      'a library with an example',
      'other',
      { 'a.js': '', ...npm('next', '', 'examples/a/package.json') },
    ],
    ['a documentation site', 'docs', { ...npm('@docusaurus/core react-dom'), 'src/a.js': '' }],
    ['plain pages', 'docs', empty('guide.md faq.md')],
    ['a component library', 'frontend', npm('react')],
    ['a native app', 'mobile', empty('Shop.xcodeproj/project.pbxproj Shop/App.swift')],
    ['containers and nothing else', 'infra', {}],
    ['a script with a container', 'other', empty('run.py')],
  ])('%s is %s', (_, role, files) => {
    expect(classify({ ...USUAL, ...files }).role).toBe(role);
  });

  test.each([
    [{ name: 'web' }, npm('react react-native'), 'mobile'],
    [{ name: 'shop' }, npm('react-native expo react-dom'), 'frontend'],
    [{ name: 'shop-iOS' }, npm('react-native next react-dom'), 'mobile'],
    [{ repo: '/srv/mobile/shop' }, npm('@capacitor/core vue'), 'mobile'],
    [{ name: 'studios' }, npm('@capacitor/core vue'), 'frontend'],
    [{ name: 'ShopAPI' }, USUAL, 'backend'],
    [{ name: 'api-docs' }, {}, 'docs'],
    [{ name: 'shop-front-end' }, {}, 'frontend'],
    [{ name: 'rapid-circus' }, empty('README.md'), 'other'],
    [{ repo: '/home/ci/docs-team/acme' }, {}, 'other'],
    [{ repo: 'https://api.example.com/infra/acme.git' }, {}, 'other'],
    [{ remote: 'git@example.com:acme/wiki.git' }, {}, 'docs'],
  ])('names: %j', (place, files, role) => {
    expect(classify(files, place).role).toBe(role);
  });

  test('the order of the files changes nothing', () => {
    const files = {
      ...USUAL,
      ...npm('vue', '', 'a/package.json'),
      ...npm('koa', '', 'b/package.json'),
      ...empty('x.tf y.tf'),
    };
    const entries = Object.entries(files);
    fc.assert(
      fc.property(fc.shuffledSubarray(entries, { minLength: entries.length }), (shuffled) => {
        expect(classify(Object.fromEntries(shuffled))).toEqual(classify(files));
      }),
      { seed: 11 },
    );
  });
});
