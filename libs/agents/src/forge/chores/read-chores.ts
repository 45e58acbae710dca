import { looksLikeCode, pathsIn } from '../edit/words.js';

/** Work with one right result, which code does better than a model. */
export type Chore =
  /** `within` is a path, a function or a class. It may be empty. */
  | { readonly kind: 'rename'; readonly from: string; readonly to: string; readonly within: string }
  | { readonly kind: 'delete function'; readonly name: string }
  | { readonly kind: 'move file'; readonly from: string; readonly to: string }
  | { readonly kind: 'delete file'; readonly path: string };

const KIND =
  '(?:the |an? |its |old |unused |dead |obsolete |local |private |exported |helper )*(?:(?:function|method|class|type|struct|interface|field|property|variable|parameter|argument|constant|file|module|script) )?';
const AFTER_KIND =
  '(?: (?:function|method|helper|class|type|struct|interface|field|property|variable|parameter|argument|constant|file|module|script))?';
const name = (group: string): string => `(?<${group}>[\\w$@./-]+)(?:\\(\\))?`;
const place = (group: string): string =>
  `(?: (?:in|of|from|inside) ${KIND}${name(group)}${AFTER_KIND})?`;
const OPENING = `^(?:please |(?:can|could) you (?:please )?)?(?:in ${name('before')}, )?`;
const RENAME = new RegExp(
  `${OPENING}(?<verb>rename|move) ${KIND}${name('from')}${AFTER_KIND}${place('within')} (?:to|into|as) ${name('to')}${place('after')}(?<tail>.*)`,
  'i',
);
const CALL = new RegExp(
  `${OPENING}${KIND}${name('from')}${AFTER_KIND}${place('within')} should be (?:called|named|renamed to) ${name('to')}(?<tail>.*)`,
  'i',
);
const DELETE = new RegExp(
  `${OPENING}(?:delete|remove|drop) (?<what>${KIND}${name('from')}${AFTER_KIND})${place('within')}(?<tail>.*)`,
  'i',
);

// Words that ask for nothing more than the chore itself.
const REASON =
  /^[,;:]? ?(?:everywhere|throughout|across|wherever|including|because|since|as it|so|which|it is|it's|nothing|for (?:clarity|consistency|readability)|to match)\b(?:(?! and ).)*/i;
const CALLERS =
  /^[,;]? ?(?:(?:and|also|then|update|fix|adjust|change) )+(?:(?:all|its|the|their|every|any|of) )*(?:callers?|call sites?|calls|uses|usages?|imports?|references?|tests?)(?: (?:to|of) it| too| accordingly)?/i;
const MORE = /^[,;]? ?(?:and|then|also|but)\b/i;
/** A sentence that only says how things are. Any other may ask for more. */
const STATEMENT =
  /^(?!Note:|.*\b(?:should|must|needs?|ha(?:s|ve) to|please|also)\b)(?:thanks|thank you|nothing|nobody|(?:(?:the|its|this|that|our) (?:\S+ ){1,3}|\S+ )(?:is|are|was|has|does|no longer)\b|it's\b)/i;

/** The chores in a request, and what else it asks for. With no chore, that is all of it. */
export function readChores(request: string): { chores: Chore[]; rest: string } {
  const chores = new Map<string, Chore>();
  const others: string[] = [];
  for (const sentence of request.split(/(?<=[.!?])\s+|\n+/)) {
    const found = choreIn(sentence.replace(/[`'"](?!s )|[.!?]$/g, '').trim());
    // A title and its body often say the same thing, the body more exactly.
    if (found) chores.set(JSON.stringify({ ...found.chore, within: '' }), found.chore);
    const isImplied = sentence.replace(CALLERS, '').length <= 1;
    if (!isImplied) others.push(found ? found.more : sentence);
  }
  if (chores.size === 0) return { chores: [], rest: request };
  const asksMore = others.some((text) => text !== '' && !STATEMENT.test(text));
  return { chores: [...chores.values()], rest: asksMore ? others.filter(Boolean).join('\n') : '' };
}

function choreIn(sentence: string): { chore: Chore; more: string } | undefined {
  const groups = (RENAME.exec(sentence) ?? CALL.exec(sentence) ?? DELETE.exec(sentence))?.groups;
  const chore = groups && choreOf(groups);
  const tail = withoutImplied(groups?.tail ?? '');
  if (!chore || (tail !== '' && !MORE.test(tail))) return undefined;
  return { chore, more: tail && `Note:${tail.replace(MORE, '')}` };
}

function choreOf(groups: Partial<Record<string, string>>): Chore | undefined {
  const { verb, from = '', to, what = '' } = groups;
  const parts = /^(?:(\w+)\.)?([A-Za-z_$][\w$]*)$/.exec(from);
  const within = parts?.[1] ?? groups.within ?? groups.after ?? groups.before ?? '';
  const [path] = pathsIn(from);
  if (to === undefined) {
    if (parts?.[2] && /\b(function|method|helper)\b/i.test(what))
      return { kind: 'delete function', name: parts[2] };
    return path && !groups.within && !groups.before ? { kind: 'delete file', path } : undefined;
  }
  const isMove = verb?.toLowerCase() === 'move';
  const extension = from.slice(from.lastIndexOf('.'));
  if (path && (isMove || to.includes('/') || from.includes('/') || to.endsWith(extension)))
    return { kind: 'move file', from: path, to };
  const newName = /^(?:\w+\.)?([A-Za-z_$][\w$]*)$/.exec(to)?.[1];
  // "should be called once" is about calls.
  const isNaming = verb !== undefined || looksLikeCode(to);
  if (!isNaming || isMove || !parts?.[2] || !newName) return undefined;
  return { kind: 'rename', from: parts[2], to: newName, within };
}

function withoutImplied(text: string): string {
  for (let rest = text.trim(); ;) {
    const shorter = rest.replace(REASON, '').replace(CALLERS, '').trim();
    if (shorter === rest) return rest;
    rest = shorter;
  }
}
