import { quoted, type Refusal } from '@cadre/domain';
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type Node,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import type { z } from 'zod';
import { refusalAt } from './text-file.js';

export type KeyPath = readonly PropertyKey[];

const EXPECTED: Readonly<Record<string, string>> = {
  string: 'must be text; put quotes round it if it holds ": " or starts with [ or {',
  boolean: 'must be true or false',
  array: 'must be a list, such as [a, b]',
};

/** Parsed YAML that remembers its lines, so that any later complaint can name one. */
export class YamlFile {
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    readonly file: string,
    text: string,
  ) {
    this.document = parseDocument(text, {
      schema: 'failsafe',
      customTags: ['null'],
      merge: true,
      lineCounter: this.lines,
      prettyErrors: false,
      logLevel: 'error',
      // The library's own search for repeated keys is quadratic.
      uniqueKeys: false,
    });
    const [error] = this.document.errors;
    if (error) {
      if (text.startsWith('```'))
        throw this.refusalAtOffset(0, 'remove the lines of ``` that came with copying it');
      const cause =
        error.code === 'MULTIPLE_DOCS' ? 'a second document starts here' : error.message;
      throw this.refusalAtOffset(error.pos[0], `not valid YAML: ${cause}`);
    }
    this.refuseTraps();
  }

  read<Output>(schema: z.ZodType<Output>): Output {
    const result = schema.safeParse(this.data(), { error: plainMessage });
    if (result.success) return result.data;

    // A misspelt key also shows as a missing one, and the spelling is the better clue.
    const { issues } = result.error;
    const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
    if (unknown) {
      const offset = this.offsetOf([...unknown.path, ...unknown.keys.slice(0, 1)]);
      throw this.refusalAtOffset(offset, labelled(unknown.path, unknown.message));
    }
    throw this.refusal(issues[0]?.path ?? [], issues[0]?.message ?? 'is not valid');
  }

  refusal(path: KeyPath, message: string): Refusal {
    return this.refusalAtOffset(this.offsetOf(path), labelled(path, message));
  }

  private data(): unknown {
    try {
      return this.document.toJS() ?? {};
    } catch (error) {
      throw refusalAt(this.file, error);
    }
  }

  /** Valid YAML that does not mean what it seems to: `check: ! grep x` would lose its `!`. */
  private refuseTraps(): void {
    const anchors = new Set<string | undefined>();
    const refuse = (node: Node, message: string): never => {
      throw this.refusalAtOffset(node.range?.[0] ?? 0, message);
    };
    visit(this.document, {
      Alias: (_, alias) => {
        if (!anchors.has(alias.source))
          refuse(alias, 'put quotes round a value that starts with *');
      },
      Value: (_, node) => {
        anchors.add(node.anchor);
        if (node.tag?.startsWith('!')) refuse(node, 'put quotes round a value that starts with !');
        const key = isMap(node) && repeatedKey(node);
        if (key) refuse(key, `${quoted(String(key))} is set twice; keep one`);
      },
    });
  }

  /** Where the path's last key stands, or the nearest one above it that the file has. */
  private offsetOf(path: KeyPath): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const [marker, value] = childOf(node, step);
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
      node = value;
    }
    return offset;
  }

  private refusalAtOffset(offset: number, message: string): Refusal {
    return refusalAt(`${this.file}:${Math.max(1, this.lines.linePos(offset).line)}`, message);
  }
}

/** A key without its letter case and separators: `reportsTo` and `reports_to` are alike. */
export function bareKey(key: unknown): string {
  return String(key).toLowerCase().replace(/[-_ ]/g, '');
}

function repeatedKey(map: YAMLMap): Scalar | undefined {
  const seen = new Set<string>();
  for (const key of map.items.map((pair) => pair.key).filter(isScalar)) {
    if (seen.has(String(key))) return key;
    seen.add(String(key));
  }
  return undefined;
}

function childOf(node: unknown, step: PropertyKey): [marker?: unknown, value?: unknown] {
  if (isSeq(node)) return [node.items[Number(step)], node.items[Number(step)]];
  if (!isMap(node)) return [];
  const pair =
    node.items.find(({ key }) => String(key) === step) ??
    node.items.find(({ key }) => bareKey(key) === bareKey(step));
  return [pair?.key, pair?.value];
}

function labelled(path: KeyPath, message: string): string {
  const label = path
    .filter((step) => typeof step === 'string')
    .map((key) => key.slice(0, 100))
    .join('.');
  return label ? `${label}: ${message}` : message;
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined)
    return issue.expected === 'array' ? 'is required; give a list, such as [a, b]' : 'is required';
  return EXPECTED[issue.expected] ?? 'must hold keys with values, such as "key: value"';
}
