import { lines } from '../terminal/layout.js';
import { plainText } from '../terminal/plain-text.js';
import { dim } from '../terminal/style.js';
import type { Terminal } from '../terminal/terminal.js';
import { margin } from '../views/step.js';

const LONGEST_LINE = 2000;
const WINDOW_LINES = 8;
// An agent's report is for Cadre. The steps that follow say what came of it.
const REPORT_MARK = '⟦report⟧';

/**
 * Shows runs' output in whole lines, so that runs side by side do not cut into each other. In a
 * window, only the newest lines show and none stay, so that the steps are what is left to read.
 */
export class LiveOutput {
  private readonly unfinished = new Map<string, string>();
  private newest: string[] = [];

  constructor(
    private readonly terminal: Terminal,
    private readonly inWindow = terminal.hasScreen,
  ) {}

  add({ issue, text }: { issue: string; text: string }): void {
    const pending = (this.unfinished.get(issue) ?? '') + text;
    const end = pending.length > LONGEST_LINE ? pending.length : pending.lastIndexOf('\n') + 1;
    this.unfinished.set(issue, pending.slice(end));
    const finished = labelled(issue, pending.slice(0, end));
    if (this.inWindow) {
      this.newest = [...this.newest, ...finished].slice(-WINDOW_LINES);
      this.terminal.status(lines(...[...this.newest, ...this.rest()].slice(-WINDOW_LINES)));
    } else {
      this.terminal.note(dim, lines(...finished));
    }
  }

  flush(): void {
    if (!this.inWindow) this.terminal.note(dim, lines(...this.rest()));
    this.unfinished.clear();
    this.newest = [];
    this.terminal.clearStatus();
  }

  private rest(): string[] {
    return [...this.unfinished].flatMap(([issue, text]) => labelled(issue, text));
  }
}

function labelled(issue: string, text: string): string[] {
  return plainText(text)
    .split('\n')
    .filter((line) => line.trim() && !line.startsWith(REPORT_MARK))
    .map((line) => `${margin(issue)}│ ${line}`);
}
