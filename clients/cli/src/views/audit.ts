import { toJson } from '@bufbuild/protobuf';
import {
  CheckpointSchema,
  CommitSchema,
  nameOf,
  RunKind,
  RunOutcome,
  Verdict,
  type Checkpoint,
  type Commit,
  type Event,
  type Issue,
  type Plain,
  type Verification,
} from '@cadre/contracts';
import {
  columns,
  count,
  excerpt,
  facts,
  fields,
  lines,
  paragraphs,
  section,
  words,
} from '../terminal/layout.js';
import { dim, green, red, yellow } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { checkText, sizeText, verdictText } from './change.js';
import { issueBrief, issueJson, timeText } from './issue.js';
import { stepOf, told } from './step.js';
import { who } from './waiting.js';

export interface Replay {
  id: string;
  steps: { position: number; commit: Commit }[];
  issues: Issue[];
}

export const replayView: View<Replay> = {
  json: ({ id, steps, issues }) => {
    const issue = issues.find((each) => each.id === id);
    return {
      ...(issue ? issueJson(issue) : { id }),
      history: steps.map(({ position, commit }) => ({
        position,
        commit: toJson(CommitSchema, commit),
      })),
    };
  },
  text: ({ id, steps, issues }) => {
    const issue = issues.find((each) => each.id === id);
    return issue
      ? paragraphs(issueBrief.text(issue), section('History', columns(steps.flatMap(stepRows))))
      : `${id} did not exist yet.`;
  },
};

function stepRows({ position, commit }: Replay['steps'][number]): string[][] {
  const sentences = commit.events.map((event) => sentenceOf(event, commit)).filter(Boolean);
  return sentences.map((sentence) => [
    dim(String(position)),
    timeText(commit.time),
    dim(commit.aggregateId),
    sentence,
  ]);
}

/** What an auditor needs beyond the steps that a wait shows: who, with which model, on which digest. */
function sentenceOf(event: Event, { actor }: Commit): string {
  const { case: name, value } = event.kind;
  switch (name) {
    case 'requestMade':
      return told(`${value.requester} asked`, value.text);
    case 'planAccepted':
      return actor.startsWith('user:') ? `${who(actor)} accepted the plan` : '';
    case 'issueFiled':
      return told(
        `${who(value.reporter)} filed it in ${value.draft?.source ?? ''}`,
        value.draft?.title ?? '',
      );
    case 'runClaimed':
      return `${value.member} began its ${nameOf(RunKind, value.kind)} run on ${value.runtime}${value.escalation ? ', escalated' : ''} ${dim(`(config version ${value.configVersion})`)}`;
    case 'runEnded':
      return told(
        words(
          `the run ended ${nameOf(RunOutcome, value.outcome)}`,
          value.record?.model && `with ${value.record.model}`,
        ),
        value.summary,
      );
    case 'changeCaptured': {
      const { author = '', model, digest = '', files = [], check } = value.change ?? {};
      return facts(
        words(`${author || 'Cadre'} wrote the change ${short(digest)}`, model && `with ${model}`),
        sizeText(files),
        checkText(check),
      );
    }
    case 'reviewGiven':
      return value.review ? told(`review ${verdictText(value.review)}`, value.review.summary) : '';
    case 'decisionMade': {
      const {
        by = '',
        verdict,
        digest = '',
        groups = [],
        inPlaceOf = [],
        reason = '',
      } = value.decision ?? {};
      const standing = [
        ...groups.map((group) => `in ${group}`),
        ...inPlaceOf.map((other) => `in place of ${other}`),
      ].join(', ');
      return told(
        words(
          who(by),
          standing && `(${standing})`,
          verdict === Verdict.APPROVE ? 'approved' : 'rejected',
          short(digest),
        ),
        reason,
      );
    }
    case 'approverRemoved':
      return `${who(actor)} removed the approver ${value.approver}`;
    case 'issueRetried':
      return told(`${who(actor)} retried it`, value.guidance);
    case 'commentAdded':
      return value.author === 'cadre'
        ? ''
        : `${who(value.author)} commented: ${excerpt(value.text, 160)}`;
    case 'issueLanded':
      return green(`landed as ${value.commit}`);
    default:
      return stepOf(event);
  }
}

function short(digest: string): string {
  return digest.slice(0, 12);
}

/** JSON either way, since it is for a file. */
export const checkpointView: View<Checkpoint | undefined> = {
  json: (checkpoint) => checkpoint && toJson(CheckpointSchema, checkpoint),
  text: (checkpoint) => JSON.stringify(checkpointView.json(checkpoint), null, 2),
};

export const verificationView: View<Plain<Verification>> = {
  json: ({ problem, record, position, records, uncovered, checkpoints, signers, pinned }) => ({
    ok: problem === '',
    ...(problem === '' ? { problem: null } : { problem, record, position }),
    ...{ records, uncovered, checkpoints, signers, pinned },
  }),
  text: ({ problem, record, position, records, uncovered, checkpoints, signers, pinned }) => {
    if (problem)
      return `${red('Not sound.')} ${record > 0 ? `Record ${record}, at position ${position}: ` : ''}${problem}.`;
    return lines(
      `${green('Sound.')} ${count(records, 'record')}, ${count(checkpoints, 'checkpoint')}.`,
      fields({
        Tail:
          uncovered === 0
            ? 'all covered'
            : yellow(`no checkpoint covers the last ${count(uncovered, 'record')}`),
        'Signed by': signers.join(', '),
      }),
      !pinned &&
        dim(
          'These keys are named by the export itself. Pass --checkpoint to rule out a re-signed or cut one.',
        ),
    );
  },
};
