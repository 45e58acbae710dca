import { hash } from 'node:crypto';
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import {
  EventSchema,
  MessageKind,
  Reason,
  RunKind,
  RunOutcome,
  Status,
  Verdict,
  type Fact,
} from '@cadre/contracts';
import { issueAggregate, messageAggregate, type Aggregate, type Stamp } from '@cadre/domain';
import type { EventLog } from '@cadre/event-log';

/** A fact whose empty fields are left out. */
export type Sketch = NonNullable<MessageInitShape<typeof EventSchema>['kind']>;

export interface SampleIssue {
  readonly id: string;
  readonly workspace?: string;
  readonly source?: string;
  readonly assignee?: string;
  readonly parent?: string;
  readonly commit?: string;
  /** How far it gets. */
  readonly until?: 'filed' | 'approval' | 'landed';
}

/** Writes one commit for each list of facts. No rule is asked. */
export async function recordFacts<State extends Stamp>(
  log: EventLog,
  aggregate: Aggregate<State>,
  { workspace = 'w', id }: { workspace?: string; id: string },
  ...commits: Sketch[][]
): Promise<void> {
  for (const sketches of commits) {
    const facts = sketches.map((kind) => create(EventSchema, { kind }).kind as Fact);
    await log.ensure(aggregate, { workspace, id }, { cause: 'sample' }, () => facts);
  }
}

/** An issue's usual life: two runs, a review, an approval, the landing and a notice. */
export async function recordIssue(log: EventLog, issue: SampleIssue): Promise<void> {
  const { id, workspace, source = 'app', assignee = 'dev', parent, until = 'landed' } = issue;
  const digest = hash('sha256', id);
  const { commit = digest.slice(0, 40) } = issue;
  const record = (...commits: Sketch[][]): Promise<void> =>
    recordFacts(log, issueAggregate, issue, ...commits);

  const draft = { title: `Work on ${id}`, body: 'What is wanted, and why. '.repeat(8), source };
  await record([
    { case: 'issueFiled', value: { draft, reporter: 'user:ann', parent } },
    { case: 'issueAssigned', value: { assignee } },
    moved(Status.TODO, { reason: Reason.CAPACITY }),
  ]);
  if (until === 'filed') return;

  const files = [{ path: 'src/price.ts', added: 12, removed: 3 }];
  const change = { digest, files, summary: 'Done as asked.', diffBlob: digest, bundleBlob: digest };
  const verdict = Verdict.APPROVE;
  await record(
    [claimed('run-1', RunKind.EXECUTE, assignee), moved(Status.IN_PROGRESS)],
    [
      ended('run-1', { inputTokens: 900, outputTokens: 100, costUsd: 0.25, durationMs: 2_000 }),
      { case: 'changeCaptured', value: { change } },
      moved(Status.IN_REVIEW, { reason: Reason.REVIEW }),
    ],
    [claimed('run-2', RunKind.REVIEW, 'reviewer')],
    [
      ended('run-2', { durationMs: 500 }),
      { case: 'reviewGiven', value: { review: { reviewer: 'reviewer', verdict } } },
    ],
    [
      { case: 'gateOpened', value: { approvers: ['ann'] } },
      moved(Status.IN_REVIEW, { reason: Reason.APPROVAL, needsPerson: true }),
    ],
  );
  if (until === 'approval') return;

  await record(
    [{ case: 'decisionMade', value: { decision: { by: 'user:ann', verdict, digest } } }],
    [{ case: 'landingIntended', value: { commit } }],
    [{ case: 'issueLanded', value: { commit } }, moved(Status.DONE)],
  );
  const notice = { chat: 'chat', kind: MessageKind.NOTICE, text: `${id} landed`, issue: id };
  await recordFacts(log, messageAggregate, { workspace, id: `notice-${id}` }, [
    { case: 'messagePosted', value: notice },
  ]);
}

function moved(status: Status, waiting?: { reason: Reason; needsPerson?: boolean }): Sketch {
  return { case: 'issueMoved', value: { status, waiting } };
}

function claimed(id: string, kind: RunKind, member: string): Sketch {
  return { case: 'runClaimed', value: { id, kind, member, runtime: 'script', worker: 'worker' } };
}

function ended(id: string, record: Record<string, number>): Sketch {
  return { case: 'runEnded', value: { id, outcome: RunOutcome.DONE, record } };
}
