import type { Plain, WatchOutputResponse } from '@cadre/contracts';
import { indent } from '../terminal/layout.js';
import { dim } from '../terminal/style.js';
import type { Terminal } from '../terminal/terminal.js';
import { margin } from '../views/step.js';

const LONGEST_LINE = 2000;
// An agent's report is for Cadre. The steps that follow say what came of it.
const REPORT_LINES = /^⟦report⟧.*\n?/gm;

/** Prints runs' output in whole lines, so that runs side by side do not cut into each other. */
export class LiveOutput {
  private readonly unfinished = new Map<string, string>();

  constructor(private readonly terminal: Terminal) {}

  add({ issue, text }: Pick<Plain<WatchOutputResponse>, 'issue' | 'text'>): void {
    const pending = (this.unfinished.get(issue) ?? '') + text;
    const end = pending.length > LONGEST_LINE ? pending.length : pending.lastIndexOf('\n') + 1;
    const rest = pending.slice(end);
    this.print(issue, pending.slice(0, end));
    this.unfinished.set(issue, rest);
    if (rest.trim()) this.terminal.status(rest);
  }

  flush(): void {
    for (const [issue, rest] of this.unfinished) this.print(issue, rest);
    this.unfinished.clear();
    this.terminal.clearStatus();
  }

  private print(issue: string, output: string): void {
    const text = output.replace(REPORT_LINES, '');
    if (!text.trim()) return;
    this.terminal.note((run) => dim(indent(run.text, `${margin(run.issue)}│ `)), { issue, text });
  }
}
