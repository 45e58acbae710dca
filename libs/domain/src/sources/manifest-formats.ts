import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { fieldOf, keysOf, stringsOf, tableOf } from './fields.js';

export type Ecosystem =
  | 'npm'
  | 'python'
  | 'go'
  | 'ruby'
  | 'php'
  | 'jvm'
  | 'rust'
  | 'dart'
  | 'dotnet'
  | 'swift'
  | 'elixir'
  | 'terraform'
  | 'helm';

export interface Dependencies {
  readonly main: readonly string[];
  /** Needed only to build or test. */
  readonly dev?: readonly string[];
}

export interface ManifestFormat {
  readonly ecosystem: Ecosystem;
  readonly fileName: RegExp;
  /** Throws when the text is not of this format. */
  readonly read: (text: string) => Dependencies;
}

// The search for repeated keys is quadratic, and they do no harm here.
const YAML_OPTIONS = { logLevel: 'error', uniqueKeys: false } as const;

export const MANIFEST_FORMATS: readonly ManifestFormat[] = [
  format('npm', /^package\.json$/, (text) =>
    tables(JSON.parse(text), ['dependencies', 'peerDependencies'], 'devDependencies'),
  ),
  format('php', /^composer\.json$/, (text) => tables(JSON.parse(text), ['require'], 'require-dev')),
  format('dart', /^pubspec\.yaml$/, (text) =>
    tables(parseYaml(text, YAML_OPTIONS), ['dependencies'], 'dev_dependencies'),
  ),
  format('python', /^pyproject\.toml$/, readPyproject),
  format('python', /^Pipfile$/, (text) => tables(parseToml(text), ['packages'], 'dev-packages')),
  format(
    'python',
    /^(requirements.*(dev|test|docs?).*|(dev|test).requirements)\.(txt|in)$/,
    (text) => ({ main: [], dev: requirements(text.split('\n')) }),
  ),
  format('python', /^requirements.*\.(txt|in)$/, (text) => ({
    main: requirements(text.split('\n')),
  })),
  format('python', /^setup\.(py|cfg)$/, readSetup),
  format(
    'go',
    /^go\.mod$/,
    scan(/^[ \t]*(?:require[ \t]+)?(\S+)[ \t]+v\d\S*(?!\S|[ \t]*\/\/ indirect)/gm),
  ),
  format(
    'ruby',
    /^Gemfile$|\.gemspec$/,
    scan(/^[ \t]*(?:gem|\w+\.add_(?:runtime_)?dependency)[ (]+["']([\w.-]+)/gm),
  ),
  format('jvm', /^pom\.xml$/, scan(/<(?:groupId|artifactId)>\s*([\w.-]+)/g)),
  format(
    'jvm',
    /^build\.(gradle(\.kts)?|sbt)$|^libs\.versions\.toml$/,
    scan(/["']([\w-]+\.[\w.-]+)|(?<=\w:)([a-z][\w-]+)/g),
  ),
  format('rust', /^Cargo\.toml$/, readCargo),
  format(
    'dotnet',
    /\.(cs|fs|vb)proj$/,
    scan(/(?:(?:Sdk|Reference\s+Include)=["']|<(?=UseMaui>\s*true))([\w.-]+)/g),
  ),
  format('swift', /^Package\.swift$/, scan(/url:\s*"[^"\s]*\/([\w-]+)(?:\.git)?"/g)),
  format('elixir', /^mix\.exs$/, scan(/\{:(\w+),/g)),
  format(
    'terraform',
    /^(main|providers?|versions|terraform)\.tf$/,
    scan(/^provider\s+"([\w-]+)"|^[ \t]*source\s*=\s*"[\w-]+\/([\w-]+)"/gm),
  ),
  format('helm', /^Chart\.yaml$/, readChart),
];

function format(
  ecosystem: Ecosystem,
  fileName: RegExp,
  read: ManifestFormat['read'],
): ManifestFormat {
  return { ecosystem, fileName, read };
}

function tables(data: unknown, main: readonly string[], dev: string): Dependencies {
  return { main: main.flatMap((key) => keysOf(data, key)), dev: keysOf(data, dev) };
}

/** For manifests that are programs or XML: the names that a pattern captures outside comments. */
function scan(pattern: RegExp): ManifestFormat['read'] {
  return (text) => {
    const code = text
      .replace(/<!--.*?(-->|$)|(?<!\S)\/\*.*?(\*\/|$)/gs, '')
      .replace(/^[ \t]*(\/\/|#).*/gm, '');
    return { main: Array.from(code.matchAll(pattern), (match) => match[1] ?? match[2] ?? '') };
  };
}

/** The package names in lines such as `Django[argon2]>=5`. */
function requirements(lines: readonly string[]): string[] {
  return lines.flatMap((line) => /^\w[\w.-]*/.exec(line.trim())?.[0].replaceAll('_', '-') ?? []);
}

function readPyproject(text: string): Dependencies {
  const data = parseToml(text);
  const poetry = fieldOf(data, 'tool', 'poetry');
  const groups = (table: unknown): unknown[] => Object.values(tableOf(table));
  const optional = [fieldOf(data, 'project', 'optional-dependencies'), data['dependency-groups']];
  return {
    main: [
      ...requirements(stringsOf(fieldOf(data, 'project', 'dependencies'))),
      ...keysOf(poetry, 'dependencies'),
    ],
    dev: [
      ...requirements(optional.flatMap(groups).flatMap(stringsOf)),
      ...keysOf(poetry, 'dev-dependencies'),
      ...groups(fieldOf(poetry, 'group')).flatMap((group) => keysOf(group, 'dependencies')),
    ],
  };
}

function readSetup(text: string): Dependencies {
  const [, list, block = ''] =
    /install_requires\s*=[ \t]*(?:\[((?:"[^"]*"|'[^']*'|[^\]"'])*)|(.*(?:\n[ \t]+\S.*)*))/.exec(
      text,
    ) ?? [];
  return { main: requirements(list?.match(/(?<=["'])\w[^"']*/g) ?? block.split('\n')) };
}

function readCargo(text: string): Dependencies {
  const data = parseToml(text);
  const { main, dev } = tables(data, ['dependencies'], 'dev-dependencies');
  return { main: [...main, ...keysOf(data, 'workspace', 'dependencies')], dev };
}

function readChart(text: string): Dependencies {
  const charts = fieldOf(parseYaml(text, YAML_OPTIONS), 'dependencies');
  return { main: stringsOf(Array.isArray(charts) && charts.map((each) => fieldOf(each, 'name'))) };
}
