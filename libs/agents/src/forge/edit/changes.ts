import type { Job } from '@cadre/sandbox';
import { findDefinitions } from './definitions.js';
import { TextFile } from './text-file.js';

const MOVE_MS = 60_000;

/** What a run has done to its checkout, so that it can be taken back. */
export class Changes {
  private readonly undoings: (() => Promise<unknown>)[] = [];

  constructor(private readonly job: Pick<Job, 'readFile' | 'writeFile' | 'run'>) {}

  /** Undefined content deletes the file. */
  async write(path: string, content: string | undefined): Promise<void> {
    const before = await this.job.readFile(path);
    this.undoings.push(() => this.job.writeFile(path, before));
    await this.job.writeFile(path, content);
  }

  /** The file keeps its mode. False if it could not be moved. */
  async move(from: string, to: string): Promise<boolean> {
    // This makes its folder.
    await this.write(to, '');
    if (!(await this.rename(from, to))) return false;
    this.undoings.push(() => this.rename(to, from));
    return true;
  }

  async undo(): Promise<void> {
    for (const undo of this.undoings.splice(0).reverse()) await undo();
  }

  private async rename(from: string, to: string): Promise<boolean> {
    const { exitCode } = await this.job.run({
      command: ['mv', '--', from, to],
      timeoutMs: MOVE_MS,
    });
    return exitCode === 0;
  }
}

/** Read from the diff, for a small model describes what it was asked to do, not what it did. */
export function describeEdit(before: TextFile, content: string): string {
  if (before.content === undefined) return `Created ${before.path}.`;
  const [old, now] = [functionsOf(before), functionsOf(new TextFile(before.path, content))];
  const names = {
    added: [...now.keys()].filter((name) => !old.has(name)),
    changed: [...now.keys()].filter((name) => old.has(name) && old.get(name) !== now.get(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
  };
  const deeds = Object.entries(names)
    .filter(([, list]) => list.length > 0)
    .map(([verb, list]) => `${verb} ${list.join(', ')}`);
  const what = deeds.length > 0 ? `${deeds.join(' and ')} in` : 'changed';
  return `${what.replace(/^./, (first) => first.toUpperCase())} ${before.path}.`;
}

function functionsOf(file: TextFile): Map<string, string> {
  const definitions = file.isProse ? [] : findDefinitions(file.lines);
  return new Map(
    definitions.map((each) => [[each.owner, each.name].filter(Boolean).join('.'), file.text(each)]),
  );
}
