import {
  Refusal,
  type Feedback,
  type HostCheck,
  type HostedPullRequest,
  type ReviewComment,
} from '@cadre/domain';
import { LRUCache } from 'lru-cache';
import { unless } from './answers.js';
import { PAGE_SIZE, type Client } from './connection.js';
import { failureInLog } from './job-log.js';

export interface Repository {
  readonly owner: string;
  readonly repo: string;
}

type Author = { readonly login: string; readonly type: string } | null;

/** A run that was cancelled, or that waits for somebody's leave, is nothing that a fix would mend. */
const FAILURES = ['failure', 'timed_out', 'startup_failure'];
const ANNOTATIONS = 30;

/** Reads what people and CI have said of a pull request. What seldom changes is asked for once. */
export class FeedbackReader {
  private readonly writers = new LRUCache<string, boolean>({ max: 10_000, ttl: 60_000 });
  private readonly details = new LRUCache<number, string>({ max: 500 });

  async read(
    client: Client,
    at: Repository,
    { number, head }: HostedPullRequest,
  ): Promise<Feedback> {
    let problem = '';
    // A token that may not read one kind still reads the others.
    const orNone = (error: unknown): never[] => {
      if (!(error instanceof Refusal) || error.code !== 'forbidden') throw error;
      problem ||= error.message;
      return [];
    };
    const comments = await this.comments(client, at, number).catch(orNone);
    const runs = await this.checkRuns(client, at, head).catch(orNone);
    const states = await statuses(client, at, head).catch(orNone);
    return { comments, checks: [...runs, ...states], problem };
  }

  private async comments(client: Client, at: Repository, number: number): Promise<ReviewComment[]> {
    const all = { ...at, pull_number: number, per_page: PAGE_SIZE };
    const reviews = (
      await client.paginate('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', all)
    ).filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED');
    const onLines = await client.paginate(
      'GET /repos/{owner}/{repo}/pulls/{pull_number}/comments',
      all,
    );
    // A review that came between the two requests waits for the next look, so that it arrives whole.
    const submitted = new Set([null, ...reviews.map(({ id }) => id)]);
    const written = [
      ...reviews
        .filter(
          ({ state, body }) => state === 'CHANGES_REQUESTED' || (state === 'COMMENTED' && body),
        )
        .map(({ id, user, body }) => ({
          ...{ id: `review:${id}`, user, place: '' },
          text: body || 'Changes are requested.',
        })),
      ...onLines
        .filter(({ pull_request_review_id: review }) => submitted.has(review))
        .map(({ id, user, body, path, line, original_line: originalLine }) => ({
          ...{ id: `comment:${id}`, user, text: body },
          place: [path, line ?? originalLine].filter(Boolean).join(':'),
        })),
    ];
    const comments: ReviewComment[] = [];
    for (const { user, ...comment } of written) {
      const trusted = await this.isWriter(client, at, user);
      comments.push({ ...comment, author: user?.login ?? '', trusted });
    }
    return comments;
  }

  private async isWriter(client: Client, at: Repository, author: Author): Promise<boolean> {
    if (author?.type !== 'User') return false;
    const key = `${at.owner}/${at.repo} ${author.login}`;
    let isWriter = this.writers.get(key);
    if (isWriter === undefined) {
      const answer = await client
        .request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', {
          ...at,
          username: author.login,
        })
        .catch(unless('not_found'));
      isWriter = ['admin', 'write'].includes(answer?.data.permission ?? '');
      this.writers.set(key, isWriter);
    }
    return isWriter;
  }

  private async checkRuns(client: Client, at: Repository, ref: string): Promise<HostCheck[]> {
    const runs = await client.paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', {
      ...at,
      ref,
      per_page: PAGE_SIZE,
    });
    const checks: HostCheck[] = [];
    for (const { name, status, conclusion, output, app, ...run } of runs) {
      const id = Number(run.id);
      if (!FAILURES.includes(conclusion ?? '')) {
        checks.push({ outcome: status === 'completed' ? 'no_failure' : 'running' });
        continue;
      }
      const details =
        this.details.get(id) ??
        paragraphs(
          output.annotations_count > 0 && (await annotations(client, at, id)),
          app?.slug === 'github-actions' && (await failureInLog(client, at, id)),
        );
      this.details.set(id, details);
      checks.push({
        ...{ outcome: 'failed', id: `check:${id}`, name },
        output: paragraphs(output.title, output.summary, output.text, details, run.details_url),
        failedAt: Date.parse(run.completed_at ?? ''),
      });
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

async function statuses(client: Client, at: Repository, ref: string): Promise<HostCheck[]> {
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
