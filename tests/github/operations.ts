import type { Json } from './description.js';
import type { HostedRepository, Pull } from './hosted-repository.js';

export interface Reply {
  status: number;
  fields?: Json;
  headers?: Record<string, string>;
  /** Set where the answer is a page of a list: how the page's items make its body. */
  list?: { items: Json[]; wrap?: (page: Json[]) => Json };
}

const NOT_FOUND: Reply = { status: 404, fields: { message: 'Not Found' } };

function invalid(message: string): Reply {
  const errors = [{ resource: 'PullRequest', code: 'custom', message }];
  return { status: 422, fields: { message: 'Validation Failed', errors } };
}

/** What the stand-in does for each operation on a repository, by the operation's id. */
export function operationsOn(
  repo: HostedRepository,
  origin: string,
): Record<string, (input: Json) => Reply> {
  const summary = (pull: Pull) => ({
    number: pull.number,
    html_url: `${origin}/acme/app/pull/${pull.number}`,
    state: pull.closedAt ? 'closed' : 'open',
    title: pull.title,
    body: pull.body,
    head: { ref: pull.branch, sha: pull.staleHead ?? repo.headOf(pull) },
    base: { ref: pull.base },
    merge_commit_sha: pull.merge?.commit ?? 'a trial merge',
  });
  const inFull = (pull: Pull, status = 200): Reply => ({
    status,
    fields: {
      ...summary(pull),
      mergeable: pull.mergeable ?? null,
      merged: !!pull.merge,
      merged_by: pull.merge ? { login: pull.merge.by } : null,
    },
  });
  const ofPull = (reply: (pull: Pull, input: Json) => Reply) => (input: Json) => {
    const pull = repo.pulls[input.pull_number - 1];
    return pull ? reply(pull, input) : NOT_FOUND;
  };
  const list = (items: Json[], wrap?: (page: Json[]) => Json): Reply => ({
    status: 200,
    list: { items, wrap },
  });
  const without = (names: string[]) => (item: Json) =>
    Object.fromEntries(Object.entries(item).filter(([name]) => !names.includes(name)));

  return {
    'repos/get': () => ({ status: 200, fields: { owner: { login: 'acme' } } }),
    'pulls/list': ({ head, state = 'open' }) =>
      list(
        repo.pulls
          .filter(({ branch }) => !head || head === `acme:${branch}`)
          .map(summary)
          .filter((pull) => state === 'all' || state === pull.state)
          .reverse(),
      ),
    'pulls/get': ofPull((pull) => inFull(pull)),
    'pulls/create': ({ title, body, head: branch, base }) => {
      if (!repo.tipOf(branch) || !repo.tipOf(base)) return invalid('There is no such branch.');
      if (repo.pulls.some((pull) => pull.branch === branch && !pull.closedAt))
        return invalid(`A pull request already exists for acme:${branch}.`);
      const number = repo.pulls.length + 1;
      repo.pulls.push({ number, title, body, branch, base, reviews: [], comments: [] });
      return inFull(repo.pulls.at(-1)!, 201);
    },
    'pulls/update': ofPull((pull, { state, ...input }) => {
      if (state && pull.merge) return invalid('state cannot be changed. It is merged.');
      if (state === 'open' && repo.headOf(pull) !== repo.tipOf(pull.branch))
        return invalid('state cannot be changed. The branch was force-pushed or recreated.');
      if (state) pull.closedAt = state === 'closed' ? repo.headOf(pull) : undefined;
      const { title = pull.title, body = pull.body, base = pull.base } = input;
      return inFull(Object.assign(pull, { title, body, base }));
    }),
    'pulls/list-reviews': ofPull(({ reviews }) => list(reviews)),
    'pulls/list-review-comments': ofPull(({ comments }) => list(comments)),
    'repos/get-collaborator-permission-level': ({ username }) => {
      const permission = repo.permissions[username];
      return permission ? { status: 200, fields: { permission } } : NOT_FOUND;
    },
    'repos/list-commit-statuses-for-ref': ({ ref }) =>
      list(repo.statuses.filter(({ commit }) => commit === ref).map(without(['commit']))),
    'checks/list-for-ref': ({ ref }) => {
      const runs = repo.checkRuns.filter((run) => run.head_sha === ref);
      const wrap = (page: Json[]) => ({ total_count: runs.length, check_runs: page });
      return list(runs.map(without(['notes', 'log'])), wrap);
    },
    'checks/list-annotations': ({ check_run_id }) => {
      const { notes } = repo.checkRuns.find(({ id }) => id === check_run_id);
      return list(notes.map((message: string) => ({ path: 'a.txt', start_line: 1, message })));
    },
    // Each job of GitHub Actions is a workflow run of its own here.
    'actions/list-workflow-runs-for-repo': ({ head_sha }) => {
      const runs = repo.checkRuns.filter((run) => run.head_sha === head_sha && run.log);
      const wrap = (page: Json[]) => ({ total_count: runs.length, workflow_runs: page });
      return list(
        runs.map(({ id, conclusion }) => ({ id, conclusion })),
        wrap,
      );
    },
    'actions/list-jobs-for-workflow-run': ({ run_id }) =>
      list(
        repo.checkRuns
          .filter(({ id }) => id === run_id)
          .map(without(['notes', 'log', 'output', 'app'])),
        (jobs) => ({ total_count: jobs.length, jobs }),
      ),
    'actions/download-job-logs-for-workflow-run': ({ job_id }) => ({
      status: 302,
      headers: { location: `${origin}/logs/${job_id}` },
    }),
  };
}
