import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestRepository, type TestFiles } from '@cadre/testing';
import type { Json } from './description.js';

export interface Pull {
  number: number;
  title: string;
  body: string;
  branch: string;
  base: string;
  /** Fixed once it is closed. */
  closedAt?: string;
  merge?: { commit: string; by: string };
  /** What the API shows as its head, where it lags behind a push. */
  staleHead?: string;
  mergeable?: boolean;
  reviews: Json[];
  comments: Json[];
}

/** A bare repository with its pull requests, and what people and CI do to them. */
export class HostedRepository {
  readonly bare: TestRepository;
  readonly pulls: Pull[] = [];
  readonly checkRuns: Json[] = [];
  readonly statuses: Json[] = [];
  readonly permissions: Record<string, string> = {
    owner: 'admin',
    writer: 'write',
    reader: 'read',
  };
  private readonly clone: TestRepository;
  private ids = 0;

  constructor(root: string) {
    this.clone = TestRepository.create(join(root, 'clone'));
    this.bare = this.clone.clone(join(root, 'acme/app.git'), '--bare');
    this.clone.git('remote', 'add', 'origin', this.bare.path);
  }

  tipOf(branch: string) {
    try {
      return readFileSync(join(this.bare.path, 'refs/heads', branch), 'utf8').trim();
    } catch {
      return this.bare.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
    }
  }

  headOf(pull: Pull) {
    return pull.closedAt ?? this.tipOf(pull.branch);
  }

  files(ref = 'main') {
    const paths = this.bare.git('ls-tree', '-r', '--name-only', ref).split('\n');
    const changed = paths.filter((path) => path !== 'README.md');
    return Object.fromEntries(
      changed.map((path) => [path, this.bare.git('show', `${ref}:${path}`)]),
    );
  }

  push(branch: string, files: TestFiles) {
    return this.workOn(branch, () => this.clone.commit(files));
  }

  merge(pull: Pull, method: 'merge' | 'squash' | 'rebase' = 'squash', by = 'owner') {
    const head = this.headOf(pull);
    const commit = this.workOn(pull.base, () => {
      if (method === 'rebase') return this.clone.git('cherry-pick', `HEAD..${head}`);
      if (method === 'merge') return this.clone.git('merge', '--no-ff', '-m', 'Merge', head);
      this.clone.git('merge', '--squash', head);
      return this.clone.commit({}, `${pull.title} (#${pull.number})`);
    });
    Object.assign(pull, { closedAt: head, merge: { commit, by } });
    return commit;
  }

  close(pull: Pull) {
    pull.closedAt = this.headOf(pull);
  }

  review(pull: Pull, login: string, state: string, body: string, ...onLines: string[]) {
    const user = { login, type: login.endsWith('[bot]') ? 'Bot' : 'User' };
    const id = ++this.ids;
    pull.reviews.push({ id, user, state, body });
    for (const text of onLines) {
      const place = { path: 'a.txt', line: 1 };
      pull.comments.push({
        id: ++this.ids,
        user,
        body: text,
        pull_request_review_id: id,
        ...place,
      });
    }
  }

  /** With no conclusion it is still running. With a log it is a job of GitHub Actions. */
  checkRun(
    commit: string,
    name: string,
    conclusion: string | null,
    { notes = [] as string[], log = '' } = {},
  ) {
    this.checkRuns.push({
      ...{ id: ++this.ids, head_sha: commit, name, conclusion, notes, log },
      status: conclusion ? 'completed' : 'in_progress',
      completed_at: conclusion && new Date().toISOString(),
      output: { summary: `${name} says so`, annotations_count: notes.length },
      app: { slug: log ? 'github-actions' : 'other' },
    });
  }

  status(commit: string, context: string, state: string) {
    const updated_at = new Date().toISOString();
    const description = `${context} is at ${state}`;
    this.statuses.unshift({ id: ++this.ids, commit, context, state, description, updated_at });
  }

  private workOn(branch: string, work: () => unknown) {
    this.clone.git('fetch', '--quiet', 'origin');
    this.clone.git('checkout', '--quiet', '--detach', `origin/${branch}`);
    work();
    this.clone.git('push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`);
    return this.clone.head();
  }
}
