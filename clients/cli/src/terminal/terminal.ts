import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { stripVTControlCharacters } from 'node:util';
import { plainText, spelledOut, withPlainText } from './plain-text.js';
import { bold, dim, normal } from './style.js';

/** How a result looks to a program and to a person. `text` is given only plain text. */
export interface View<T> {
  json(value: T): unknown;
  text(value: T): string;
}

export interface Stream {
  write(data: string | Uint8Array, written?: () => void): unknown;
  isTTY?: boolean;
  hasColors?(): boolean;
}

const UP = '\x1b[A';
const CLEAR_BELOW = '\x1b[J';
const NO_WRAP = '\x1b[?7l';
const WRAP = '\x1b[?7h';

/** Results go to standard output, and everything else to standard error. */
export class Terminal {
  private statusLines = 0;
  private hasNotes = false;

  constructor(
    private readonly options: { readonly json?: boolean },
    private readonly stdout: Stream = process.stdout,
    private readonly stderr: Stream = process.stderr,
  ) {}

  get json(): boolean {
    return this.options.json === true;
  }

  get isInteractive(): boolean {
    return process.stdin.isTTY && this.stderr.isTTY === true;
  }

  get hasScreen(): boolean {
    return this.stderr.isTTY === true && process.env.TERM !== 'dumb';
  }

  get isPiped(): boolean {
    return !this.stdout.isTTY;
  }

  /** The command's result. */
  show<T>(view: View<T>, value: T): void {
    const text = this.json ? jsonText(view.json(value)) : view.text(withPlainText(value));
    this.write(this.stdout, text);
  }

  /** The JSON that `show` would print for a list, a page at a time, so that no list is too long. */
  async showJsonPages<T>(view: View<T[]>, pages: AsyncIterable<T[]>): Promise<void> {
    let before = '[';
    for await (const page of pages) {
      if (page.length === 0) continue;
      await this.stream(before + jsonText(view.json(page)).slice('['.length, -'\n]'.length));
      before = ',';
    }
    await this.stream(before === '[' ? '[]\n' : '\n]\n');
  }

  /** A result that takes one sentence to tell. */
  confirm(sentence: string, json: unknown): void {
    this.show({ json: () => json, text: normal }, sentence);
  }

  /** Something to read on the way to the result. It keeps out of the way of JSON. */
  present<T>(render: (value: T) => string, value: T): void {
    this.write(this.json ? this.stderr : this.stdout, render(withPlainText(value)));
  }

  /** Progress, or an error. */
  note<T>(render: (value: T) => string, value: T): void {
    const text = render(withPlainText(value));
    this.hasNotes ||= text !== '';
    this.write(this.stderr, text);
  }

  /** Sets any progress so far apart from what comes next. */
  endNotes(): void {
    if (this.hasNotes) this.stderr.write('\n');
    this.hasNotes = false;
  }

  /** Exact bytes, for a pipe or a file. */
  pipe(bytes: Uint8Array): void {
    this.stdout.write(bytes);
  }

  /** A part of a long result. It waits for a slow reader, so that the rest does not pile up in memory. */
  stream(text: string): Promise<void> {
    return new Promise((resolve) => this.stdout.write(text, () => resolve()));
  }

  /** Lines that the next output replaces. Without a screen it shows nothing. */
  status(text: string): void {
    if (!this.hasScreen) return;
    this.clearStatus();
    const shown = plainText(text);
    this.stderr.write(`${NO_WRAP}${painted(this.stderr, dim(shown))}${WRAP}`);
    this.statusLines = shown.split('\n').length;
  }

  clearStatus(): void {
    if (this.statusLines > 0)
      this.stderr.write(`\r${UP.repeat(this.statusLines - 1)}${CLEAR_BELOW}`);
    this.statusLines = 0;
  }

  /** Only "y" or "yes" is a yes. */
  async ask(question: string): Promise<boolean> {
    this.clearStatus();
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    const closed = once(prompt, 'close').then(() => undefined);
    const asked = prompt.question(painted(this.stderr, `${bold(plainText(question))} [y/N] `));
    const answer = await Promise.race([closed, asked]);
    prompt.close();
    if (answer === undefined) this.stderr.write('\n');
    return /^\s*y(es)?\s*$/i.test(answer ?? '');
  }

  private write(stream: Stream, text: string): void {
    if (!text) return;
    this.clearStatus();
    stream.write(`${painted(stream, text)}\n`);
  }
}

function jsonText(value: unknown): string {
  return spelledOut(JSON.stringify(value, null, 2));
}

function painted(stream: Stream, text: string): string {
  return stream.hasColors?.() ? text : stripVTControlCharacters(text);
}
