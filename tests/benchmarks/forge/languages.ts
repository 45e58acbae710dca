import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Exercise, Files, SolvedModule } from '@cadre/forge';

const TSC = fileURLToPath(new URL('tsc.js', import.meta.resolve('typescript')));
export const MOUNTS = [dirname(dirname(TSC))];

/** How modules of one language become a project. */
export interface Language {
  readonly name: string;
  readonly project: Files;
  readonly gap: string;
  path(module: string): string;
  /** What a file with this code starts with. */
  header(code: string): string;
  /** Routine code about one kind of record, to make a file long. */
  filler(type: string): string;
  /** The check only compiles. */
  readonly check: string;
  hidden(module: string, tested: SolvedModule[]): Exercise['hidden'];
}

const tsc = `node ${TSC} --strict --lib es2022 --module commonjs --skipLibCheck`;

const typescript: Language = {
  name: 'typescript',
  project: {},
  gap: '\n',
  path: (module) => `src/${module}.ts`,
  header: () => '',
  filler: (type) => `export interface ${type} {
  id: string;
  name: string;
  archived: boolean;
}

/** Leaves out those that are archived. */
export function list${type}s(rows: ${type}[]): ${type}[] {
  return rows.filter((row) => !row.archived);
}

export function archive${type}(rows: ${type}[], id: string): boolean {
  for (const row of rows) {
    if (row.id === id) {
      row.archived = true;
      return true;
    }
  }
  return false;
}
`,
  check: `${tsc} --noEmit src/*.ts`,
  hidden: (module, tested) => ({
    files: {
      'hidden.cjs': `const { deepStrictEqual: same, throws } = require('node:assert');
const m = require('./out/${module}.js');
${tested.map(({ test }) => `{\n${test}}`).join('\n')}`,
    },
    command: `${tsc} --noCheck --outDir out src/${module}.ts && node hidden.cjs`,
  }),
};

const used = (code: string, packages: string[]) =>
  packages.filter((name) => new RegExp(`(?<![\\w.])${name}\\.\\w`).test(code));

const python: Language = {
  name: 'python',
  project: {},
  gap: '\n\n',
  path: (module) => `app/${module}.py`,
  header: (code) =>
    used(code, ['math', 're'])
      .map((name) => `import ${name}\n`)
      .join('')
      .replace(/\n$/, '\n\n\n'),
  filler: (type) => {
    const name = type.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return `def list_${name}s(rows):
    """Leaves out those that are archived."""
    return [row for row in rows if not row["archived"]]


def archive_${name}(rows, key):
    for row in rows:
        if row["id"] == key:
            row["archived"] = True
            return True
    return False
`;
  },
  check: 'python3 -m compileall -q app',
  hidden: (module, tested) => ({
    files: {
      'hidden.py': `import app.${module} as m
def raises(kind, call):
    try:
        call()
    except kind:
        return True
${tested.map(({ test }) => test).join('')}`,
    },
    command: 'timeout 20 python3 hidden.py',
  }),
};

const go: Language = {
  name: 'go',
  project: { 'go.mod': 'module example.com/app\n\ngo 1.21\n' },
  gap: '\n',
  path: (module) => `app/${module}.go`,
  header: (code) => {
    const names = used(code, ['errors', 'fmt', 'math', 'sort', 'strconv', 'strings']);
    const imports = names.map((name) => `\t"${name}"\n`).join('');
    return `package app\n\n${imports && `import (\n${imports})\n\n`}`;
  },
  filler: (type) => `type ${type} struct {
\tID       string
\tName     string
\tArchived bool
}

// Archive${type} says whether the row was there.
func Archive${type}(rows []${type}, id string) bool {
\tfor i := range rows {
\t\tif rows[i].ID == id {
\t\t\trows[i].Archived = true
\t\t\treturn true
\t\t}
\t}
\treturn false
}
`,
  check: 'go build ./...',
  hidden: (_, tested) => ({
    files: {
      'app/hidden_test.go': `package app
import ("fmt"; "testing")
func TestAll(t *testing.T) {
shows := func(want string, got ...any) { if fmt.Sprint(got) != "["+want+"]" { t.Error(got, want) } }
${tested.map(({ test }) => `{\n${test}}`).join('\n')}
}
`,
    },
    command: 'go test -vet=off -timeout 20s ./app',
  }),
};

export const LANGUAGES = [typescript, python, go];
