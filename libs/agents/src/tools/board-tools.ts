import { Bus } from '@cadre/bus';
import {
  nameOf,
  ProjectorService,
  Reason,
  RouterService,
  Status,
  type Anchor,
  type Plain,
} from '@cadre/contracts';
import {
  asMember,
  clip,
  comment,
  enforceLimit,
  filingUnder,
  ISSUE_PREFIX,
  issueAggregate,
  Refusal,
  settleDraft,
  sourceNamed,
  tooDeepToFile,
  UNFINISHED_STATUSES,
  type Issue,
} from '@cadre/domain';
import { EventLog, shortId } from '@cadre/event-log';
import { upToNow } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { draftOf } from '../drafts.js';
import { plannedIssue } from '../report.js';
import type { RunSession } from '../runs/run-session.js';
import type { CadreTool } from '../runtime-port.js';
import { tool } from './tool.js';

// A schema is slow to make, so every run shares these.
const ISSUE_ID = z.string().describe("An issue's id");
const LOOK = z.object({ issue: ISSUE_ID.optional() });
const COMMENT = z.object({ text: z.string(), issue: ISSUE_ID });
const COMMENT_ON_OWN = COMMENT.extend({ issue: ISSUE_ID.optional() });
const ERRAND = plannedIssue.omit({ key: true, for: true, blocked_by: true });

/** The tools that read and write the board as the run's member, within the run's workspace. */
@Injectable()
export class BoardTools {
  constructor(
    private readonly log: EventLog,
    private readonly bus: Bus,
  ) {}

  /** `own` is the issue that the run is bound to, if it is. */
  reading(session: RunSession, own?: Issue): CadreTool[] {
    const { workspace, run } = session;
    let comments = 0;
    return [
      tool(
        'board',
        'Lists the open issues, or shows one issue with its comments.',
        LOOK,
        ({ issue }) => (issue ? this.show(session, issue) : this.list(session)),
      ),
      tool(
        'comment',
        'Comments on an issue. An @member in it makes that member the next to act.',
        own ? COMMENT_ON_OWN : COMMENT,
        async ({ text, issue }) => {
          enforceLimit('comments in a run', ++comments);
          const target = await this.load(session, issue ?? own?.id ?? '');
          if (own && target.id !== own.id)
            throw new Refusal('forbidden', `this run comments only on ${own.id}`);
          await this.log.change(issueAggregate, target, { cause: run.id }, (current) =>
            comment(current, workspace, asMember(run.member), text),
          );
          return 'Posted.';
        },
      ),
    ];
  }

  /** Files at once. An issue that an executor files for itself shares the outcome of `inHand`. */
  filing(session: RunSession, anchor: Plain<Anchor>, inHand?: Issue): CadreTool {
    const { workspace, run } = session;
    let filed = 0;
    return tool(
      'file_issue',
      'Files an issue under the work in hand. One for yourself, while you execute, records a part of what you are doing and starts no second run.',
      ERRAND,
      async (asked) => {
        enforceLimit('issues filed in a run', ++filed);
        const tooDeep = tooDeepToFile(anchor, workspace);
        if (tooDeep) throw new Refusal('over_limit', tooDeep);
        const draft = settleDraft(
          { ...draftOf({ ...asked, key: '' }), source: asked.source ?? anchor.source },
          workspace,
        );
        const shares = inHand && draft.assignee === run.member ? inHand.id : '';
        const filing = {
          ...filingUnder(
            anchor,
            run.member,
            shares ? { ...draft, blockedBy: [shares], backlog: false } : draft,
          ),
          shares,
        };
        // The same title from a second attempt is the same issue.
        const id = shortId(
          `${ISSUE_PREFIX}${(anchor.issue || anchor.parent).slice(1)}`,
          draft.title,
        );
        await this.bus.call(RouterService.method.fileErrand, {
          workspace: workspace.workspace,
          cause: run.id,
          errand: { id, filing },
        });
        return shares ? `Filed ${id}. It ends as ${shares} does.` : `Filed ${id}.`;
      },
    );
  }

  /** An issue of a local-only source is not there for a run with tools, since such a run is never local. */
  async load(session: RunSession, id: string): Promise<Issue> {
    session.signal.throwIfAborted();
    const issue = await this.log.load(issueAggregate, {
      workspace: session.workspace.workspace,
      id,
    });
    if (isHidden(session, issue.draft.source))
      throw new Refusal('forbidden', `${id} belongs to a local-only source`);
    return issue;
  }

  private async list(session: RunSession): Promise<string> {
    const query = {
      workspace: session.workspace.workspace,
      statuses: [...UNFINISHED_STATUSES],
      pageSize: 200,
      after: await upToNow(this.log),
    };
    const { issues, nextPageToken } = await this.bus.call(
      ProjectorService.method.findIssues,
      query,
    );
    const lines = issues
      .filter(({ source }) => source !== '' && !isHidden(session, source))
      .map(({ id, status, waiting, source, assignee, title }) =>
        [
          id,
          nameOf(Status, status),
          waiting && `(${nameOf(Reason, waiting.reason)})`,
          source,
          assignee,
          title,
        ]
          .filter(Boolean)
          .join(' '),
      );
    return (
      [...lines, ...(nextPageToken ? ['(and newer ones)'] : [])].join('\n') || 'No issue is open.'
    );
  }

  private async show(session: RunSession, id: string): Promise<string> {
    const { draft, status, waiting, assignee, note, comments } = await this.load(session, id);
    const latest = comments
      .slice(-10)
      .map(({ author, text }) => ({ author, text: clip(text, 2_000) }));
    const reason = waiting && nameOf(Reason, waiting.reason);
    return JSON.stringify({
      id,
      title: draft.title,
      body: clip(draft.body, 20_000),
      status: nameOf(Status, status),
      waiting: reason,
      source: draft.source,
      assignee,
      note,
      comments: latest,
    });
  }
}

function isHidden({ workspace }: RunSession, source: string): boolean {
  return sourceNamed(workspace, source)?.localOnly ?? true;
}
