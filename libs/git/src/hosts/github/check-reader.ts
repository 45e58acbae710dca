import type { HostCheck } from '@cadre/domain';
import { LRUCache } from 'lru-cache';
import { unless } from './answers.js';
import { PAGE_SIZE, type Client, type Repository } from './connection.js';
import { failureInLog } from './job-log.js';

/** A check run, or a job of GitHub Actions, which has the id of its check run. */
interface Run {
  readonly id: number | bigint;
  readonly name: string;
  readonly status: string;
  readonly conclusion: string | null;
  readonly completed_at: string | null;
}

/** A run that was cancelled, or that waits for somebody's leave, is nothing that a fix would mend. */
const FAILURES = ['failure', 'timed_out', 'startup_failure'];
const ANNOTATIONS = 30;

/** Reads what CI has said of a commit. What seldom changes is asked for once. */
export class CheckReader {
  private readonly outputs = new LRUCache<string, string>({ max: 500 });
  /** Repositories whose check runs are refused. Each refusal counts against the rate limit. */
  private readonly refusing = new LRUCache<string, true>({ max: 1_000, ttl: 10 * 60_000 });

  /** No fine-grained token can be given Checks, but it can be given the jobs of GitHub Actions. */
  async runsOf(client: Client, at: Repository, commit: string): Promise<HostCheck[]> {
    const key = `${at.owner}/${at.repo}`;
    if (!this.refusing.has(key)) {
      const checks = await this.checkRuns(client, at, commit).catch(unless('forbidden'));
      if (checks) return checks;
      this.refusing.set(key, true);
    }
    return this.jobs(client, at, commit);
  }

  private async checkRuns(client: Client, at: Repository, ref: string): Promise<HostCheck[]> {
    const runs = await client.paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', {
      ...at,
      ref,
      per_page: PAGE_SIZE,
    });
    return this.judged(runs, async ({ id, output, app, details_url: url }) =>
      paragraphs(
        ...[output.title, output.summary, output.text],
        output.annotations_count > 0 && (await annotations(client, at, Number(id))),
        app?.slug === 'github-actions' && (await failureInLog(client, at, Number(id))),
        url,
      ),
    );
  }

  private async jobs(client: Client, at: Repository, commit: string): Promise<HostCheck[]> {
    const all = { ...at, per_page: PAGE_SIZE };
    const workflows = await client.paginate('GET /repos/{owner}/{repo}/actions/runs', {
      ...all,
      head_sha: commit,
    });
    const checks: HostCheck[] = [];
    for (const { id, conclusion } of workflows) {
      if (conclusion === 'success') continue;
      const jobs = await client.paginate('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', {
        ...all,
        run_id: Number(id),
      });
      const judged = await this.judged(jobs, async (job) =>
        paragraphs(await failureInLog(client, at, Number(job.id)), job.html_url),
      );
      checks.push(...judged);
    }
    return checks;
  }

  private async judged<Each extends Run>(
    runs: readonly Each[],
    outputOf: (failed: Each) => Promise<string>,
  ): Promise<HostCheck[]> {
    const checks: HostCheck[] = [];
    for (const run of runs) {
      if (!FAILURES.includes(run.conclusion ?? '')) {
        checks.push({ outcome: run.status === 'completed' ? 'no_failure' : 'running' });
        continue;
      }
      const id = `check:${run.id}`;
      const output = this.outputs.get(id) ?? (await outputOf(run));
      this.outputs.set(id, output);
      const failedAt = Date.parse(run.completed_at ?? '');
      checks.push({ outcome: 'failed', id, name: run.name, output, failedAt });
    }
    return checks;
  }
}

async function annotations(client: Client, at: Repository, run: number): Promise<string> {
  const { data } = await client.request(
    'GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations',
    { ...at, check_run_id: run, per_page: ANNOTATIONS },
  );
  return data.map((each) => `${each.path}:${each.start_line}: ${each.message ?? ''}`).join('\n');
}

export async function statusesOf(
  client: Client,
  at: Repository,
  ref: string,
): Promise<HostCheck[]> {
  const all = await client.paginate('GET /repos/{owner}/{repo}/commits/{ref}/statuses', {
    ...at,
    ref,
    per_page: PAGE_SIZE,
  });
  // The newest comes first, and replaces the others of its context.
  const latest = new Map(all.toReversed().map((status) => [status.context.toLowerCase(), status]));
  return [...latest.values()].map(({ id, state, context, ...status }): HostCheck => {
    if (state !== 'failure' && state !== 'error')
      return { outcome: state === 'pending' ? 'running' : 'no_failure' };
    return {
      ...{ outcome: 'failed', id: `status:${id}`, name: context },
      output: paragraphs(status.description, status.target_url),
      failedAt: Date.parse(status.updated_at),
    };
  });
}

function paragraphs(...texts: (string | null | false)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
