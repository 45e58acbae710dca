import type { Area } from '../team/index.js';
import { listOf, partsOf, wordsOf } from '../words.js';
import { knownPackage, WEIGHT } from './known-packages.js';
import type { Manifest } from './manifests.js';
import { depthOf, isOwnFile, isSideProject } from './tree.js';

/** One reason to think that a source belongs to an area. */
export interface Signal {
  readonly area: Area;
  readonly weight: number;
  readonly evidence: string;
}

/** A source's own files, by what they hold. */
export interface Census {
  readonly files: readonly string[];
  readonly code: number;
  readonly prose: number;
  readonly infra: number;
}

/** How many times more files of a kind than of code make a source mostly that. */
const MOSTLY = 4;

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|py|go|rb|php|java|kt|scala|rs|dart|cs|fs|swift|m|c|cc|cpp|exs?)$/;
const SETTINGS = /(^|\/)(\.[^/]+\/|conf\.py$|sidebars\.[jt]s$|[^/]+\.config\.\w+$)/;
const PROSE = /\.(mdx?|rst|adoc)$/i;
const BOILERPLATE =
  /(^|\/)(\.[^/]+\/|(readme|licen[cs]e|changelog|contributing|code_of_conduct|security|agents|claude)\.\w+$)/i;
const INFRA = /\.(tf|tfvars|hcl|bicep|ya?ml)$/;

const MARKERS: readonly (readonly [Area, number, RegExp])[] = [
  ['frontend', WEIGHT.library, /(^|\/)(angular\.json|(next|nuxt|svelte|astro)\.config\.\w+)$/],
  ['frontend', WEIGHT.tool, /(^|\/)components\.json$/],
  ['frontend', WEIGHT.hint, /(^|\/)(vite|tailwind)\.config\.\w+$/],
  [
    'mobile',
    WEIGHT.framework,
    /(^|\/)(AndroidManifest\.xml|Podfile|[^/]+\.xcodeproj\/project\.pbxproj)$/,
  ],
  ['mobile', WEIGHT.library, /(^|\/)(capacitor\.config\.\w+|ionic\.config\.json|eas\.json)$/],
  ['mobile', WEIGHT.tool, /^(android|ios)\//],
  ['backend', WEIGHT.framework, /(^|\/)(manage\.py|artisan|config\.ru|nest-cli\.json)$/],
  [
    'backend',
    WEIGHT.tool,
    /(^|\/)(schema\.prisma|drizzle\.config\.\w+|cmd\/(api|server)\/main\.go)$/,
  ],
  [
    'infra',
    WEIGHT.framework,
    /(^|\/)([^/]+\.(tf|bicep)|terragrunt\.hcl|Pulumi\.yaml|cdk\.json|ansible\.cfg)$/,
  ],
  [
    'infra',
    WEIGHT.framework,
    /(^|\/)(Chart|helmfile|kustomization)\.ya?ml$|^(k8s|kubernetes|helm)\//,
  ],
  ['docs', WEIGHT.framework, /^(mkdocs\.ya?ml|book\.toml|antora\.yml|docusaurus\.config\.\w+)$/],
];

const NAME_WORDS = new Map(
  Object.entries({
    frontend:
      'frontend, web, webapp, website, www, ui, spa, storefront, next, nextjs, react, vite, vue, angular, svelte',
    mobile: 'mobile, android, ios, iphone, ipad, expo, flutter, capacitor, ionic, reactnative, rn',
    backend:
      'backend, api, apis, server, service, services, svc, microservice, nestjs, express, laravel, django, rails, prisma',
    infra:
      'infra, infrastructure, terraform, helm, k8s, kubernetes, docker, compose, ci, cd, cicd, devops, gitops, ops, iac, deploy, ansible',
    docs: 'docs, doc, wiki, manual, readme, documentation, handbook',
  } satisfies Record<Area, string>).flatMap(([area, words]) =>
    listOf(words).map((word) => [word, area as Area] as const),
  ),
);

export function censusOf(paths: readonly string[]): Census {
  const files = paths.filter(isOwnFile).sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const count = (kind: RegExp, except: RegExp): number =>
    files.filter((path) => kind.test(path) && !except.test(path)).length;
  return {
    files,
    code: count(CODE, SETTINGS),
    prose: count(PROSE, BOILERPLATE),
    infra: count(INFRA, SETTINGS),
  };
}

export function packageSignals(manifests: readonly Manifest[], census: Census): Signal[] {
  const strongest = new Map<string, Signal>();
  for (const { path, ecosystem, main, dev } of manifests) {
    for (const [index, name] of [...main, ...dev].entries()) {
      const known = knownPackage(ecosystem, name);
      if (!known) continue;
      const { area, family } = known;
      const isDev = index >= main.length;
      const isSite = ecosystem === 'npm' && depthOf(path) === 0 && !isDev;
      if (area === 'docs' && !isSite && hasOwnManual(census)) continue;
      // Frontend packages are compiled in, so they are often listed for development. Servers are not.
      const weight = isDev && (area === 'backend' || area === 'infra') ? WEIGHT.tool : known.weight;
      if (weight > (strongest.get(family)?.weight ?? 0)) {
        strongest.set(family, { area, weight, evidence: `${path} depends on ${name}` });
      }
    }
  }
  return [...strongest.values()];
}

export function markerSignals(census: Census): Signal[] {
  const files = census.files.filter((path) => !isSideProject(path));
  return MARKERS.flatMap(([area, weight, marker]) => {
    const path = files.find((each) => marker.test(each));
    if (path === undefined || (area === 'docs' && hasOwnManual(census))) return [];
    if (area !== 'infra') return { area, weight, evidence: `has ${path}` };
    // Most applications carry the files that deploy them.
    const atRoot = depthOf(path) === 0;
    if (census.infra < census.code * (atRoot ? 1 : MOSTLY)) return [];
    return { area, weight: atRoot ? weight : WEIGHT.hint, evidence: `has ${path}` };
  });
}

/** What speaks for an area only when nothing else does. */
export function lastResortSignals(
  { files, code, prose }: Census,
  manifests: readonly Manifest[],
): Signal[] {
  const has = (area: Area, marker: RegExp): Signal[] =>
    files
      .filter((path) => marker.test(path))
      .slice(0, 1)
      .map((path) => ({ area, weight: WEIGHT.hint, evidence: `has ${path}` }));
  const react = manifests.find(
    ({ ecosystem, main }) => ecosystem === 'npm' && main.includes('react'),
  );
  const isProse = prose > code * MOSTLY && (prose > 1 || manifests.length === 0);
  return [
    ...(react
      ? [
          {
            area: 'frontend',
            weight: WEIGHT.tool,
            evidence: `${react.path} depends on react`,
          } as const,
        ]
      : []),
    ...(isProse
      ? [{ area: 'docs', weight: WEIGHT.tool, evidence: 'holds mostly prose' } as const]
      : []),
    ...has('frontend', /^(public\/|src\/)?index\.html$/),
    ...(code === 0 && manifests.length === 0
      ? has('infra', /(^|\/)(Dockerfile|(docker-)?compose\.ya?ml)$/)
      : []),
  ];
}

/** The words of a name that point to an area, in their order. */
export function areaWords(name: string): { readonly word: string; readonly area: Area }[] {
  const joined = name.replace(/(front|back|react)[-_ ](end|native)/gi, '$1$2');
  const words = joined
    .split(/[^\p{L}\p{N}]+/u)
    .flatMap((word) => [...partsOf(word), ...wordsOf(word)]);
  return words.flatMap((word) => {
    const area = NAME_WORDS.get(word);
    return area ? { word, area } : [];
  });
}

/** A program with a manual is not a documentation source. */
function hasOwnManual({ code, prose }: Census): boolean {
  return code > prose;
}
