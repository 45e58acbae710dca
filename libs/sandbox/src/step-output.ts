import { LIMITS } from '@cadre/domain';

const LIMIT = LIMITS['agent output'];

const CUT_MARK = `\n[output cut: over the limit of ${LIMIT.text}]\n`;

/** Keeps the start of a step's output and its end, where the report or the failure is. */
export class StepOutput {
  private chunks: string[] = [];
  private bytes = 0;
  private head: string | undefined;

  constructor(private readonly limit: number = LIMIT.max) {}

  add(text: string): void {
    this.chunks.push(text);
    this.bytes += Buffer.byteLength(text);
    if (this.bytes > this.limit) this.cut();
  }

  toString(): string {
    if (this.head === undefined) return this.chunks.join('');
    this.cut();
    return this.head + CUT_MARK + this.chunks.join('');
  }

  private cut(): void {
    const half = Math.floor(this.limit / 2);
    const all = Buffer.from(this.chunks.join(''));
    this.head ??= all.toString('utf8', 0, half);
    this.chunks = [all.subarray(-half).toString()];
    this.bytes = half;
  }
}

/** Passes a job's output on until it reaches the limit, and then marks the cut. */
export function limited(onOutput: (text: string) => void): (text: string) => void {
  let left = LIMIT.max;
  return (text) => {
    if (left < 0 || text === '') return;
    left -= Buffer.byteLength(text);
    onOutput(left < 0 ? CUT_MARK : text);
  };
}
