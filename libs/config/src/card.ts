import type { Member, Plain } from '@cadre/contracts';
import { basename } from 'node:path';
import { parse, stringify } from 'yaml';
import { cardKey, cardSchema, isCardField } from './card-schema.js';
import { STOCK_MEMBERS, stockIdOf, type StockMember } from './stock-members.js';
import { readText, refusalAt } from './text-file.js';
import { YamlFile } from './yaml-file.js';

export interface Card {
  readonly member: Plain<Member>;
  readonly yaml: YamlFile;
}

export async function readCard(file: string): Promise<Card> {
  const { header, body } = split(file, await readText(file));
  const yaml = new YamlFile(file, header);
  const card = yaml.read(cardSchema);

  const id = idOf(basename(file).replace(/\.md$/i, ''));
  const stockId = stockIdOf(card.role);
  const stock = stockId === id ? STOCK_MEMBERS[stockId] : undefined;
  const filled = (field: keyof StockMember, own: string): string => own || (stock?.[field] ?? '');
  const member = {
    id,
    name: filled('name', card.name) || id,
    title: filled('title', card.title),
    role: stock?.role ?? card.role,
    runtime: card.runtime,
    reportsTo: card.reports_to,
    owns: filled('owns', card.owns),
    never: filled('never', card.never),
    delegatesTo: card.delegates_to.map(idOf),
    instructions: filled('instructions', body),
    extraJson: extraJsonOf(yaml, header, card),
  };
  return { member, yaml };
}

export function cardText(member: StockMember, runtime: string): string {
  const { name, title, role, owns, never, instructions } = member;
  const header = stringify({ name, title, role, runtime, owns, never }, { lineWidth: 0 });
  return `---\n${header}---\n\n${instructions}\n`;
}

/** `Code Reviewer.md` is the member `code-reviewer`. */
export function idOf(name: string): string {
  return name.normalize().trim().toLowerCase().replace(/\s+/g, '-');
}

function split(file: string, text: string): { header: string; body: string } {
  const lines = text.split('\n');
  const isFence = (line = ''): boolean => line.trimEnd() === '---';
  const start = lines.findIndex((line) => line.trim() !== '');
  const end = lines.findIndex((line, index) => index > start && isFence(line));
  if (!isFence(lines[start]) || end < 0) {
    throw refusalAt(
      `${file}:${Math.max(start, 0) + 1}`,
      'a card starts with its role and runtime between two lines of ---',
    );
  }
  return {
    // Blank lines stand in for the opening, so that errors name the file's own line numbers.
    header: '\n'.repeat(start + 1) + lines.slice(start + 1, end).join('\n'),
    body: lines
      .slice(end + 1)
      .join('\n')
      .trim(),
  };
}

/** Other tools' keys, parsed again so that their numbers and booleans keep their types. */
function extraJsonOf(yaml: YamlFile, header: string, card: Record<string, unknown>): string {
  const fields = parse(header, { merge: true, uniqueKeys: false, logLevel: 'error' }) as object;
  const repeated = Object.keys(card).find((key) => cardKey(key) !== key);
  if (repeated !== undefined) throw yaml.refusal([repeated], 'is set twice; keep one');

  const extra = Object.entries(fields).filter(([key]) => !isCardField(key));
  try {
    return extra.length > 0 ? JSON.stringify(Object.fromEntries(extra)) : '';
  } catch {
    throw yaml.refusal([], 'an alias refers to the value that holds it');
  }
}
