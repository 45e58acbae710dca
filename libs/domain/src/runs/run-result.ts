import type { Plain, RunRecord } from '@cadre/contracts';

/** How any run can end without doing its job. */
export type Setback =
  | { readonly kind: 'failed'; readonly cause: string }
  | { readonly kind: 'over_budget'; readonly cause: string }
  /** Not the member's fault: a restart, a lost worker, a Forge that is away. */
  | { readonly kind: 'interrupted'; readonly cause: string };

/** What a worker brings back from a run. */
export interface RunResult<Ending> {
  readonly run: string;
  readonly ending: Ending | Setback;
  readonly record?: Plain<RunRecord> | undefined;
  /** What the member asked to post on the issue. */
  readonly comment?: string | undefined;
}
