const MARK = '[redacted]';

/** Hiding a value such as `1` or `true` would protect nothing, and garble an agent's report. */
const SHORTEST_SECRET = 6;

/** Takes secrets out of a stream of text, however it is cut into chunks. */
export class Redactor {
  /** The end of the text so far, which may be the start of a secret. */
  private held = '';
  /** How much of `held` belongs to a secret whose mark is already out. */
  private covered = 0;

  constructor(private readonly forms = new Set<string>()) {}

  /** For another stream. It also knows the secrets that are added later. */
  fork(): Redactor {
    return new Redactor(this.forms);
  }

  add(secret: string): void {
    const value = secret.trim();
    if (value.length < SHORTEST_SECRET) return;
    this.forms.add(value);
    this.forms.add(JSON.stringify(value).slice(1, -1));
    this.forms.add(encodeURIComponent(value));
    // The last characters of base64 depend on what follows the value.
    const bytes = Buffer.from(value);
    this.forms.add(bytes.toString('base64', 0, bytes.length - (bytes.length % 3)));
  }

  findsSecretIn(content: string | Buffer): boolean {
    return [...this.forms].some((form) => content.includes(form));
  }

  push(chunk: string): string {
    const text = this.held + chunk;
    return this.release(text, this.undecidedFrom(text));
  }

  flush(): string {
    return this.release(this.held, this.held.length);
  }

  private undecidedFrom(text: string): number {
    let from = text.length;
    for (const form of this.forms) {
      for (let at = Math.max(0, text.length - form.length + 1); at < from; at++) {
        if (form.startsWith(text.slice(at))) from = at;
      }
    }
    return from;
  }

  private release(text: string, end: number): string {
    const matches: [number, number][] = [];
    for (const form of this.forms) {
      for (let at = text.indexOf(form); at >= 0 && at < end; at = text.indexOf(form, at + 1)) {
        matches.push([at, at + form.length]);
      }
    }
    let clean = '';
    let done = this.covered;
    for (const [start, stop] of matches.sort(([a], [b]) => a - b)) {
      if (start >= done) clean += text.slice(done, start) + MARK;
      done = Math.max(done, stop);
    }
    this.held = text.slice(end);
    this.covered = Math.max(0, done - end);
    return clean + text.slice(done, end);
  }
}
