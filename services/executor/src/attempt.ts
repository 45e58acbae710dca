import {
  delegatedIn,
  relevantFiles,
  tool,
  type Performed,
  type Report,
  type RunSession,
  type Workbench,
} from '@cadre/agents';
import type { CheckResult, Plain } from '@cadre/contracts';
import {
  changedPaths,
  listed,
  writeScope,
  type ConnectedSource,
  type Execution,
  type Issue,
} from '@cadre/domain';
import type { EventLog } from '@cadre/event-log';
import type { Capture } from '@cadre/git';
import { storeChange, type ChangeHome } from '@cadre/platform';
import { describeFailedCheck, runCheck, setUp, type Job } from '@cadre/sandbox';
import { z } from 'zod';

export interface AttemptParts {
  readonly log: EventLog;
  readonly issue: Issue;
  readonly source: ConnectedSource;
  readonly home: ChangeHome;
  readonly session: RunSession;
  readonly job: Job;
  readonly base: string;
}

type Ending = Performed<Execution>['ending'];

const RELEVANT_FILES = 20;
const NO_INPUT = z.object({});

/** Finds out what an execution really did. The report is a claim; the diff and the check are the facts. */
export class Attempt {
  readonly workbench: Workbench;
  readonly checkTool = tool(
    'run_check',
    'Runs the check that will judge your change, on your files as they are now.',
    NO_INPUT,
    () => this.checkAside(),
  );
  /** The Forge's last try is the change that is judged, so its check need not run twice. */
  private passed?: { tree: string; check: Plain<CheckResult> };
  private readonly mayWrite: (path: string) => boolean;

  constructor(private readonly parts: AttemptParts) {
    const { issue, source, home, job, base } = parts;
    this.mayWrite = writeScope(issue.draft.writePaths, source.sharedPaths);
    this.workbench = {
      mayWrite: this.mayWrite,
      relevantFiles: async (text) => {
        const tree = await job.snapshot();
        const commit = await home.mirror.commit({
          tree,
          parent: base,
          author: issue.assignee,
          message: 'Work in progress',
        });
        return relevantFiles(home.mirror, commit, text, RELEVANT_FILES);
      },
      check: async () => {
        const tree = await job.snapshot();
        const result = await this.check(tree, 0);
        if (result?.passed) this.passed = { tree, check: result };
        await job.restore(tree);
        return result;
      },
    };
  }

  async judge(report: Report): Promise<Ending> {
    const { outcome, summary, files: claimed = [] } = report;
    if (outcome === 'blocked') return { kind: 'blocked', cause: summary };
    if (outcome === 'partial' || outcome === 'failed' || outcome === 'action')
      return failed(`it reported ${outcome}: ${summary}`);

    const { log, issue, home, session, job, base } = this.parts;
    const capture = await home.mirror.capture(base, await job.snapshot());
    const outside = changedPaths({ change: capture }).filter((path) => !this.mayWrite(path));
    if (outside.length > 0)
      return failed(
        `it changed ${listed(outside)}, outside its write paths (${listed(issue.draft.writePaths)})`,
      );
    if (await this.holdsSecret(capture))
      return failed('its change holds the value of a secret, so none of it was kept');
    const authorship = { summary, author: session.run.member, model: session.model };
    if (outcome === 'delegated')
      return {
        ...(await delegatedIn(report, log, issue)),
        work: await storeChange(home, capture, authorship),
      };
    if (outcome === 'question')
      return {
        kind: 'question',
        question: summary,
        work: await storeChange(home, capture, authorship),
      };
    if (capture.files.length === 0 && claimed.length > 0)
      return failed('it reported changed files, but changed none');

    const check =
      this.passed?.tree === capture.tree ? this.passed.check : await this.check(capture.tree);
    if (check?.passed === false) return this.blame(check);
    return { kind: 'done', change: await storeChange(home, capture, { ...authorship, check }) };
  }

  /** A source's check that fails on the base too is nobody's fault, unless the issue is meant to mend it. */
  private async blame(check: Plain<CheckResult>): Promise<Ending> {
    const cause = this.parts.issue.draft.check ? undefined : await this.brokenOnBase('check');
    return cause
      ? { kind: 'source_broken', cause }
      : failed(`the check ${describeFailedCheck(check)}`);
  }

  /** Why the source fails without the change, tried in a checkout that no agent has touched. */
  async brokenOnBase(upTo: 'set-up' | 'check'): Promise<string | undefined> {
    const { source, home, session, base } = this.parts;
    const { config } = session.workspace;
    session.say(`Trying the ${upTo} without the change\n`);
    await using job = await session.openJob({ source, mirror: home.mirror, commit: base });
    const setUpFailure = await setUp(job, source, config);
    if (setUpFailure) return `In ${source.name}, ${setUpFailure}`;
    if (upTo === 'set-up') return undefined;
    const check = await runCheck(job, await home.mirror.treeOf(base), source.check, source, config);
    if (check.passed) return undefined;
    const remedy = 'Mend it and retry, or file an issue that names this check as its own.';
    return `The check of ${source.name} fails without this change too. ${remedy}\n${describeFailedCheck(check)}`;
  }

  private async holdsSecret({ diff, files, tree }: Capture): Promise<boolean> {
    const { home, job } = this.parts;
    const added =
      Buffer.from(diff)
        .toString()
        .match(/(?<=^\+).*/gm) ?? [];
    const binaries = await home.mirror.readFiles(
      tree,
      files.filter(({ binary }) => binary).map(({ path }) => path),
    );
    return [added.join('\n'), ...binaries.values()].some((text) => job.holdsSecret(text));
  }

  /** The agent is still running, so its files are checked in a job of their own, without its secrets or network. */
  private async checkAside(): Promise<string> {
    const { issue, source, home, session, job, base } = this.parts;
    const { config } = session.workspace;
    const command = issue.draft.check || source.check;
    if (!command) return 'This issue has no check.';
    const tree = await job.snapshot();
    await using aside = await session.openJob({ source, mirror: home.mirror, commit: base, tree });
    const setUpFailure = await setUp(aside, source, config);
    if (setUpFailure) return `The check could not run: ${setUpFailure}`;
    const check = await runCheck(aside, tree, command, source, { ...config, checkRetries: 0 });
    return check.passed ? 'The check passes.' : `The check fails: ${describeFailedCheck(check)}`;
  }

  private async check(
    tree: string,
    checkRetries?: number,
  ): Promise<Plain<CheckResult> | undefined> {
    const { issue, source, session, job } = this.parts;
    const { config } = session.workspace;
    const command = issue.draft.check || source.check;
    if (!command) return undefined;
    session.say(`$ ${command}\n`);
    return runCheck(job, tree, command, source, {
      ...config,
      checkRetries: checkRetries ?? config.checkRetries,
    });
  }
}

function failed(cause: string): Ending {
  return { kind: 'failed', cause };
}
