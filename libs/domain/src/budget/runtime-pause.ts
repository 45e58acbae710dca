import {
  MessageKind,
  NoticeKind,
  type Fact,
  type Plain,
  type RuntimePaused,
} from '@cadre/contracts';
import { CADRE } from '../actors.js';
import { newsAbout, type Message } from '../notify/notice.js';
import { clip } from '../text.js';
import type { Workspace } from '../workspace/workspace.js';

const SECOND = 1_000;
const HOUR = 3_600 * SECOND;

export function pauseOf(
  { pausedRuntimes }: Workspace,
  runtime: string,
  now: number,
): Plain<RuntimePaused> | undefined {
  return pausedRuntimes.find((pause) => pause.runtime === runtime && pause.untilMs > now);
}

/** Until the reset that the provider names, within reason. With none, for longer each time that it fails again. */
export function resetTime(now: number, named: number | undefined, failuresInARow: number): number {
  const backOff = Math.min((named === undefined ? 60 : 1) * SECOND * 2 ** failuresInARow, HOUR);
  return Math.min(Math.max(named ?? 0, now + backOff), now + 7 * 24 * HOUR);
}

/** The runs that meet one limit together lead to one pause, and so to one notice. */
export function pauseRuntime(
  workspace: Workspace,
  pause: Plain<RuntimePaused>,
  now: number,
): Fact[] {
  return pauseOf(workspace, pause.runtime, now)
    ? []
    : [{ case: 'runtimePaused', value: { ...pause, cause: clip(pause.cause, 2_000) } }];
}

export function setPaused(workspace: Workspace, paused: boolean): Fact[] {
  const liftsRuntimes = !paused && workspace.pausedRuntimes.length > 0;
  return workspace.paused !== paused || liftsRuntimes
    ? [{ case: 'workspacePaused', value: { paused } }]
    : [];
}

export function workspaceMessages(_: Workspace, facts: readonly Fact[]): Message[] {
  return facts.flatMap(({ case: type, value }) => {
    if (type !== 'runtimePaused') return [];
    const text = `Work on the runtime ${value.runtime} waits: ${value.cause}\nIt starts again by itself, or at once with: cadre resume`;
    return [
      {
        chat: value.chat,
        kind: MessageKind.NOTICE,
        author: CADRE,
        text,
        issue: '',
        plan: '',
        to: [],
        news: newsAbout(NoticeKind.RUNTIME_PAUSED, []),
      },
    ];
  });
}
