import type { ReviewComment } from '@cadre/domain';
import { LRUCache } from 'lru-cache';
import { unless } from './answers.js';
import { PAGE_SIZE, type Client, type Repository } from './connection.js';

type Author = { readonly login: string; readonly type: string } | null;

/** Reads what people have said of a pull request, and whether they have write access. */
export class ReviewReader {
  private readonly writers = new LRUCache<string, boolean>({ max: 10_000, ttl: 60_000 });

  async comments(client: Client, at: Repository, number: number): Promise<ReviewComment[]> {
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
}
