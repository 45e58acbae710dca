import { clip, oneLine } from '@cadre/domain';
import type { RedactedStream } from '@cadre/sandbox';
import type { RunContext } from './runtime-port.js';

const WORDS_CHARACTERS = 4 * 1024 * 1024;
const ACTION_CHARACTERS = 200;

/** Shows a model's words and tool calls to watchers, redacted, and keeps its latest words. */
export class Narrator {
  private readonly stream: RedactedStream;
  private kept = '';
  private inLine = false;

  constructor(private readonly context: Pick<RunContext, 'job' | 'say'>) {
    this.stream = context.job.redactedStream();
  }

  /** What the model has said in this turn, not redacted. */
  get words(): string {
    return this.kept;
  }

  speaks(text: string): void {
    this.kept += text;
    if (this.kept.length > 2 * WORDS_CHARACTERS) this.kept = this.kept.slice(-WORDS_CHARACTERS);
    this.show(this.stream.push(text));
  }

  acts(action: string): void {
    this.kept += '\n';
    this.endLine();
    this.show(`> ${clip(oneLine(this.context.job.redact(action)), ACTION_CHARACTERS)}\n`);
  }

  newTurn(): void {
    this.kept = '';
    this.endLine();
  }

  /** Lets out what was held back as the possible start of a secret. */
  end(): void {
    this.show(this.stream.flush());
    this.endLine();
  }

  private endLine(): void {
    if (this.inLine) this.show('\n');
  }

  private show(text: string): void {
    if (text === '') return;
    this.inLine = !text.endsWith('\n');
    this.context.say(text);
  }
}
