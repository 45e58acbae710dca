import { BlobStore, Bus, isOutage, publishOutput } from '@cadre/bus';
import {
  listed,
  pathMatcher,
  Refusal,
  requireSource,
  secretNames,
  type ConnectedSource,
  type Issue,
  type Workspace,
} from '@cadre/domain';
import { Mirrors, type ImportedChange, type Mirror } from '@cadre/git';
import { digestOf, importChange, SANDBOX } from '@cadre/platform';
import {
  describeFailedCheck,
  failureOf,
  runCheck,
  setUp,
  shell,
  type Job,
  type Sandbox,
} from '@cadre/sandbox';
import { Inject, Injectable } from '@nestjs/common';

/** A source as a batch sees it: its mirror, and the commands that it runs in the sandbox. */
export interface LandingSite {
  readonly mirror: Mirror;
  /** The issue's change, or why it cannot be used. */
  verify(issue: Issue): Promise<ImportedChange | { problem: string }>;
  /** The tree after the source's `regenerate`, or why there is none. */
  regenerate(parent: string, tree: string): Promise<{ tree: string } | { problem: string }>;
  /** Why the source's set-up or check fails on a commit. Undefined when both pass. */
  check(commit: string): Promise<string | undefined>;
}

@Injectable()
export class LandingSites {
  constructor(
    private readonly mirrors: Mirrors,
    private readonly blobs: BlobStore,
    private readonly bus: Bus,
    @Inject(SANDBOX) private readonly sandbox: Sandbox,
  ) {}

  /** Output is shown under `first`, the batch's oldest issue. */
  async open(workspace: Workspace, first: Issue, signal: AbortSignal): Promise<LandingSite> {
    const { config, workspace: name } = workspace;
    const source = requireSource(workspace, first.draft.source);
    const mirror = await this.mirrors.open(source);
    const onOutput = (text: string): void =>
      publishOutput(this.bus, name, first.plan || first.id, {
        issue: first.id,
        run: '',
        member: 'integrator',
        text,
      });
    const withJob = async <Result>(
      commit: string,
      tree: string,
      work: (job: Job) => Promise<Result>,
    ): Promise<Result | { problem: string }> => {
      await using job = await this.sandbox.open({
        mode: config.sandbox,
        workspace: name,
        checkout: { source, mirror, commit, tree },
        redacts: secretNames(config),
        signal,
        onOutput,
      });
      const problem = await setUp(job, source, config);
      return problem ? { problem } : await work(job);
    };

    return {
      mirror,
      verify: (issue) => this.verify(issue, source, mirror).catch(asProblem),
      regenerate: async (parent, tree) => {
        if (!source.regenerate) return { tree };
        return withJob(parent, tree, async (job) => {
          const failure = failureOf(
            await job.run({
              command: shell(source.regenerate),
              network: source.checkNetwork,
              timeoutMs: config.checkTimeoutMs,
            }),
          );
          if (failure) return { problem: `\`${source.regenerate}\` ${failure}` };
          const regenerated = await job.snapshot();
          const isGenerated = pathMatcher(source.generated);
          const stray = (await mirror.changedPaths(tree, regenerated)).filter(
            (path) => !isGenerated(path),
          );
          return stray.length > 0
            ? {
                problem: `\`${source.regenerate}\` changed ${listed(stray)}, outside the generated paths`,
              }
            : { tree: regenerated };
        });
      },
      check: async (commit) => {
        if (!source.check) return undefined;
        const tree = await mirror.treeOf(commit);
        const result = await withJob(commit, tree, (job) =>
          runCheck(job, tree, source.check, source, config),
        );
        if ('problem' in result) return result.problem;
        return result.passed ? undefined : `the check ${describeFailedCheck(result)}`;
      },
    };
  }

  /** What lands is what was approved: the digest is worked out again from the git objects themselves. */
  private async verify(
    { workspace, change }: Issue,
    source: ConnectedSource,
    mirror: Mirror,
  ): Promise<ImportedChange | { problem: string }> {
    const imported = await importChange(
      { blobs: this.blobs, workspace, source: source.name, mirror },
      change,
    );
    if (!imported || !change)
      return { problem: `the commit that it was made on is no longer on ${mirror.branch}` };
    const digest = digestOf(source.name, {
      ...change,
      branch: mirror.branch,
      base: imported.base,
      tree: imported.tree,
    });
    return digest === change.digest
      ? imported
      : { problem: `it does not match the digest that was approved for ${change.branch}` };
  }
}

/** A refusal about one change, such as a damaged bundle, must not stop its batch-mates. */
function asProblem(error: unknown): { problem: string } {
  if (error instanceof Refusal && !isOutage(error)) return { problem: error.message };
  throw error;
}
