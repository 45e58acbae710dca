import { MessageKind, Status } from '@cadre/contracts';
import type { TestRepository } from '@cadre/testing';
import type { States } from '../support/states.js';
import type { Deployment } from './deployment.js';

/** Holds the repositories and the read model against the log. */
export async function finalFindings(
  deployment: Deployment,
  { issues }: States,
  remotes: TestRepository[],
  chats: string[],
  issuesPerPlan: number,
) {
  const findings: string[] = [];
  const expect = (what: string, found: unknown[], wanted: unknown[]) => {
    if (found.toSorted().join() !== wanted.toSorted().join()) findings.push(`wrong ${what}`);
  };

  for (const [index, remote] of remotes.entries()) {
    const own = [...issues.values()].filter(({ draft }) => draft.source === `s${index}`);
    const format = '--format=%H %(trailers:key=Issue,valueonly,separator=%x2C)';
    expect(
      `commits in s${index}`,
      remote.git('log', format, 'main').split('\n').slice(0, -1),
      own.map(({ id, commit }) => `${commit} ${id}`),
    );
    expect(
      `files in s${index}`,
      remote.git('grep', '--count', '', 'main').split('\n'),
      ['README.md', ...own.map(({ draft }) => draft.body)].map((path) => `main:${path}:1`),
    );
  }

  const listed: string[] = [];
  let pageToken = '';
  do {
    const filter = { statuses: [Status.DONE], pageSize: 500, pageToken };
    const page = await deployment.call((api) => api.issues.listIssues(filter));
    listed.push(...page.issues.filter(({ source }) => source).map(({ id }) => id));
    pageToken = page.nextPageToken;
  } while (pageToken);
  expect('issues in the read model', listed, [...issues.keys()]);
  expect('number of issues', [issues.size], [chats.length * issuesPerPlan]);

  for (const id of chats) {
    const { messages } = await deployment.call((api) => api.chats.getChat({ id }));
    const reports = messages.filter(({ kind }) => kind === MessageKind.REPORT);
    expect(`number of reports in ${id}`, [reports.length], [1]);
  }
  return findings;
}
