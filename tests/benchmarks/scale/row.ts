import type { Server, TestWorkspace } from '../../support/workspace.js';
import { median, timed } from '../load.js';
import type { Subjects } from './subjects.js';

/** A running workspace with a past of so many issues. */
export interface Scene {
  workspace: TestWorkspace;
  server: Server;
  issues: number;
  subjects: Subjects;
}

/** One line of the table. */
export interface Row {
  name: string;
  rounds: number;
  /** The most issues at which it is timed. */
  upTo?: number;
  /** Makes what one round needs, and gives the work to time. */
  prepare(scene: Scene): Promise<() => Promise<unknown>>;
}

/** A row that has taken this long stops early, once it has three times. */
const PATIENCE_MS = 3_000;

export async function timeRow(row: Row, scene: Scene) {
  const times: number[] = [];
  const deadline = performance.now() + PATIENCE_MS;
  try {
    do times.push(await timed(await row.prepare(scene)));
    while (times.length < row.rounds && (times.length < 3 || performance.now() < deadline));
  } catch (cause) {
    throw new Error(`${row.name} failed`, { cause });
  }
  return median(times);
}
