import type { TextFile } from './text-file.js';

const HASH_LANGUAGES = /^(py|rb|sh|bash|pl|r|tf|ya?ml|toml|)$/i;
const STRING = String.raw`(?<prefix>\b[fF]r?)?(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\x60[^\x60]*\x60)`;
const PIECES = {
  '#': new RegExp(String.raw`(?<comment>#.*|"""[^]*?"""|'''[^]*?''')|${STRING}|\\.|[\w$]+`, 'g'),
  '//': new RegExp(String.raw`(?<comment>//.*|/\*[^]*?\*/)|${STRING}|\\.|[\w$]+`, 'g'),
};

export interface Piece {
  readonly kind: 'comment' | 'string' | 'word';
  readonly text: string;
  readonly index: number;
  /** Matches the code inside a template or an f-string. */
  readonly slots: RegExp | undefined;
}

export function commentMark({ extension }: TextFile): '#' | '//' {
  return HASH_LANGUAGES.test(extension) ? '#' : '//';
}

/** The text with each comment, string and word replaced. That much syntax is alike in most languages. */
export function replacePieces(file: TextFile, code: string, by: (piece: Piece) => string): string {
  let result = '';
  let done = 0;
  for (const { 0: text, index, groups = {} } of code.matchAll(PIECES[commentMark(file)])) {
    const kind = groups.comment ? 'comment' : groups.string ? 'string' : 'word';
    const template = text.startsWith('`') ? /(?<=\$\{)[^{}]*/g : undefined;
    const slots = groups.prefix ? /(?<=\{)[^{}]*/g : template;
    result += code.slice(done, index) + by({ kind, text, index, slots });
    done = index + text.length;
  }
  return result + code.slice(done);
}

/** Without comments, escapes and the text of strings. */
export function bareCode(file: TextFile, lines: string[] = file.lines): string {
  return replacePieces(file, lines.join('\n'), ({ kind, text, slots }) => {
    if (kind === 'word') return text.startsWith('\\') ? ' ' : text;
    return ` ${slots ? (text.match(slots) ?? []).join(' ') : ''} `;
  });
}
