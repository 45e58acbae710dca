import { createInterface } from 'node:readline/promises';
import { stripVTControlCharacters } from 'node:util';
import { excerpt } from './layout.js';
import { plainText, spelledOut, withPlainText } from './plain-text.js';
import { bold, dim, normal } from './style.js';

/** How a result looks to a program and to a person. `text` is given only plain text. */
export interface View<T> {
  json(value: T): unknown;
  text(value: T): string;
}

export interface Stream {
  write(data: string | Uint8Array): unknown;
  isTTY?: boolean;
  columns?: number;
  hasColors?(): boolean;
}

const CLEAR_LINE = '\r\x1b[2K';

/** Results go to standard output, and everything else to standard error. */
export class Terminal {
  private hasStatus = false;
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
    return this.hasScreen && process.stdin.isTTY;
  }

  get hasScreen(): boolean {
    return this.stderr.isTTY === true;
  }

  get isPiped(): boolean {
    return !this.stdout.isTTY;
  }

  /** The command's result. */
  show<T>(view: View<T>, value: T): void {
    const text = this.json
      ? spelledOut(JSON.stringify(view.json(value), null, 2))
      : view.text(withPlainText(value));
    this.write(this.stdout, text);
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

  /** A line that the next output replaces. Without a screen it shows nothing. */
  status(text: string): void {
    if (!this.hasScreen) return;
    const line = excerpt(plainText(text), (this.stderr.columns || 80) - 3);
    this.stderr.write(`${CLEAR_LINE}  ${painted(this.stderr, dim(line))}`);
    this.hasStatus = true;
  }

  clearStatus(): void {
    if (this.hasStatus) this.stderr.write(CLEAR_LINE);
    this.hasStatus = false;
  }

  /** Only "y" or "yes" is a yes. */
  async ask(question: string): Promise<boolean> {
    this.clearStatus();
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    const closed = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
    const asked = prompt.question(painted(this.stderr, `${bold(plainText(question))} [y/N] `));
    const answer = await Promise.race([closed, asked]);
    prompt.close();
    return /^y(es)?$/i.test(answer.trim());
  }

  private write(stream: Stream, text: string): void {
    this.clearStatus();
    if (text) stream.write(`${painted(stream, text)}\n`);
  }
}

function painted(stream: Stream, text: string): string {
  return stream.hasColors?.() ? text : stripVTControlCharacters(text);
}
