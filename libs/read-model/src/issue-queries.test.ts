import { Reason, Status } from '@cadre/contracts';
import { issueAggregate, planAggregate } from '@cadre/domain';
import { recordFacts, recordIssue } from '@cadre/testing';
import { issueView } from '@cadre/views';
import { describe, expect, test, vi } from 'vitest';
import type { IssueFilter } from './issue-filter.js';
import { lightView } from './light-view.js';
import { ANY, DATABASES, scene, fill } from './scene.test-support.js';

describe.each(DATABASES)('on %s', (kind) => {
  test('issues are filtered, and listed in pages in the order of filing', async () => {
    const { log, replica } = scene(kind);
    const { ids, current } = await replica();
    await recordIssue(log, { id: 'z', until: 'filed', source: 'web', parent: 'epic' });
    await recordIssue(log, { id: 'y', until: 'approval', assignee: 'eve' });
    await recordIssue(log, { id: 'x' });
    await recordIssue(log, { id: 'other', workspace: 'elsewhere', until: 'filed' });

    expect(await ids()).toEqual(['z', 'y', 'x']);
    expect(await ids({ statuses: [Status.TODO, Status.DONE] })).toEqual(['z', 'x']);
    expect([await ids({ source: 'web' }), await ids({ parent: 'epic' })]).toEqual([['z'], ['z']]);
    expect([await ids({ assignee: 'eve' }), await ids({ needsPerson: true })]).toEqual([
      ['y'],
      ['y'],
    ]);
    const queries = await current();
    const first = await queries.issues({ ...ANY, pageSize: 2 });
    const second = await queries.issues({ ...ANY, pageSize: 2, pageToken: first.nextPageToken });
    expect(first.issues).toHaveLength(2);
    expect(second).toMatchObject({ issues: [{ id: 'x', title: 'Work on x' }], nextPageToken: '' });
    await expect(ids({ pageToken: '1 or 1=1' })).rejects.toThrow('that is not a page token');
    expect(await queries.openIssuesByAssignee('w')).toEqual({ dev: 1, eve: 1 });
  });

  test('issues are found by words and by label, whatever their case, and counted alike', async () => {
    const { log, replica } = scene(kind);
    const drafts = {
      'i-a': { title: 'Ärger with 100% of the BASKET', labels: ['Bug', 'shop'] },
      'i-b': { title: 'basket_total? Use 100 items!', labels: ['bugfix'] },
      'i-c': { title: "It's a basket\\total", labels: [] },
    };
    for (const [id, draft] of Object.entries(drafts))
      await recordFacts(log, issueAggregate, { id }, [
        { case: 'issueFiled', value: { draft: { ...draft, source: 'app' } } },
        { case: 'issueMoved', value: { status: id === 'i-a' ? Status.DONE : Status.TODO } },
      ]);
    const { ids, current } = await replica();

    const found = async (text: string) => (await ids({ text })).join();
    expect(await found('  Basket ')).toBe('i-a,i-b,i-c');
    expect(await found('basket A\u0308RGER')).toBe('i-a');
    expect(await found('I-B')).toBe('i-b');
    for (const [text, id] of Object.entries({
      '100%': 'i-a',
      t_t: 'i-b',
      '!': 'i-b',
      '?': 'i-b',
      "'": 'i-c',
      '\\': 'i-c',
    }))
      expect(await found(text), text).toBe(id);
    expect(await ids({ label: 'BUG' })).toEqual(['i-a']);
    expect([await ids({ epics: true }), await ids({ epics: false, label: 'shop' })]).toEqual([
      [],
      ['i-a'],
    ]);
    const queries = await current();
    expect(await queries.countByStatus({ ...ANY, text: 'basket' })).toEqual([
      { status: Status.TODO, count: 2 },
      { status: Status.DONE, count: 1 },
    ]);
    expect(await queries.countByStatus({ ...ANY, text: '100', statuses: [Status.TODO] })).toEqual([
      { status: Status.TODO, count: 1 },
    ]);
  });

  test("the board's counts follow each issue once, and only in its own workspace", async () => {
    const here = scene(kind);
    const { current } = await here.replica();
    const counts = async (filter: Partial<IssueFilter> = {}) =>
      (await (await current()).countByStatus({ ...ANY, ...filter })).map(
        ({ status, count }) => `${count} ${Status[status]}`,
      );
    await fill(here, 4);
    await recordIssue(here.log, { id: 'other', workspace: 'elsewhere', until: 'filed' });
    expect(await counts()).toEqual(['1 TODO', '1 IN_REVIEW', '2 DONE']);

    await recordFacts(here.log, issueAggregate, { id: 'i2' }, [
      { case: 'issueMoved', value: { status: Status.DONE } },
    ]);
    await recordFacts(here.log, issueAggregate, { id: 'i1' }, [
      { case: 'commentAdded', value: {} },
    ]);
    expect(await counts()).toEqual(['1 IN_REVIEW', '3 DONE']);
    expect(await counts({ statuses: [Status.TODO, Status.DONE] })).toEqual(['3 DONE']);
    expect(await counts({ assignee: 'eve' })).toEqual([]);
  });

  test('a pause stands in for the reason of the issues that it holds up', async () => {
    const { log, replica } = scene(kind);
    await recordIssue(log, { id: 'dev', until: 'filed' });
    await recordIssue(log, { id: 'eve', until: 'filed', assignee: 'eve' });
    await recordIssue(log, { id: 'gate', until: 'approval' });
    const { ids } = await replica();
    const waiting = (state: Partial<IssueFilter>) =>
      Promise.all(
        [Reason.CAPACITY, Reason.RATE_LIMITED, Reason.PAUSED, Reason.APPROVAL].map(async (reason) =>
          (await ids({ ...state, reasons: [reason] })).join(),
        ),
      );

    expect(await waiting({})).toEqual(['dev,eve', '', '', 'gate']);
    expect(await waiting({ rateLimitedMembers: ['eve'] })).toEqual(['dev', 'eve', '', 'gate']);
    expect(await waiting({ rateLimitedMembers: ['eve'], paused: true })).toEqual([
      '',
      '',
      'dev,eve',
      'gate',
    ]);
    expect(await ids({ needsPerson: true, paused: true })).toEqual(['dev', 'eve', 'gate']);
  });

  test('pages of any size, either way and of any statuses, give each issue once', async () => {
    const here = scene(kind);
    const all = await fill(here, 9);
    const queries = await (await here.replica()).current();
    for (const statuses of [[], [Status.DONE, Status.TODO, Status.DONE]])
      for (const newestFirst of [false, true])
        for (const pageSize of [1, 3, 4]) {
          const listed: string[] = [];
          let pageToken = '';
          do {
            const page = await queries.issues({
              ...ANY,
              statuses,
              newestFirst,
              pageSize,
              pageToken,
            });
            expect(page.issues).not.toEqual([]);
            listed.push(...page.issues.map(({ id }) => id));
            pageToken = page.nextPageToken;
          } while (pageToken);
          const expected = all.filter((_, at) => statuses.length === 0 || at % 3 !== 1);
          expect(listed).toEqual(newestFirst ? expected.reverse() : expected);
        }
  });

  test('a page ends before it outgrows a gRPC reply, and a light one leaves the bulk out', async () => {
    const { log, replica } = scene(kind);
    await recordIssue(log, { id: 'usual' });
    for (const [id, megabytes] of Object.entries({ a: 2, b: 4, c: 1 }))
      await recordFacts(log, issueAggregate, { id }, [
        { case: 'issueFiled', value: { draft: { body: 'x'.repeat(megabytes * 1024 * 1024) } } },
      ]);
    const queries = await (await replica()).current();

    const first = await queries.issues(ANY);
    const second = await queries.issues({ ...ANY, pageToken: first.nextPageToken });
    expect([first, second].map(({ issues }) => issues.map(({ id }) => id))).toEqual([
      ['usual', 'a'],
      ['b'],
    ]);
    const whole = issueView(await log.load(issueAggregate, { workspace: 'w', id: 'usual' }));
    expect(first.issues[0]).toEqual(whole);
    const { issues } = await queries.issues({ ...ANY, light: true });
    expect(issues).toHaveLength(4);
    expect(issues[0]).toEqual(lightView(whole));
    expect(issues[0]).toMatchObject({ body: '', runs: [], reviews: [], change: { files: [] } });
  });

  test('the board at any position is the board that was listed then', async () => {
    const here = scene(kind);
    const { current } = await here.replica();
    const then = new Map<number, unknown>();
    const append = here.store.append.bind(here.store);
    vi.spyOn(here.store, 'append').mockImplementation(async (commit, expected) => {
      const stored = await append(commit, expected);
      const queries = await current();
      const { issues } = await queries.issues({ ...ANY, newestFirst: true });
      const newest = issues.filter(
        (issue, at) => issues.findIndex(({ status }) => status === issue.status) === at,
      );
      then.set(here.store.memory.commits.length, {
        counts: await queries.countByStatus(ANY),
        issues: newest.map(({ id }) => id),
      });
      return stored;
    });
    const plan = (...commits: Parameters<typeof recordFacts>[3][]) =>
      recordFacts(here.log, planAggregate, { id: 'epic' }, ...commits);
    await plan(
      [{ case: 'requestMade', value: { chat: 'c' } }],
      [{ case: 'planProposed', value: { issues: [{ key: 'a' }] } }],
    );
    await recordIssue(here.log, { id: 'first', until: 'filed' });
    await plan([{ case: 'planAccepted', value: {} }]);
    await recordIssue(here.log, { id: 'second' });
    await recordIssue(here.log, { id: 'other', workspace: 'elsewhere', until: 'filed' });

    const queries = await current();
    expect(then.size).toBeGreaterThan(10);
    for (const [position, board] of then)
      expect(await queries.boardAt('w', position, 1)).toEqual(board);
  });

  test('a landing is found by the first digits of its commit', async () => {
    const { log, replica } = scene(kind);
    await recordIssue(log, { id: 'a', commit: 'abff'.padEnd(40, 'f') });
    await recordIssue(log, { id: 'b', commit: 'ab00'.padEnd(40, '0') });
    await recordIssue(log, { id: 'c', commit: 'ac'.padEnd(40, '0') });
    await recordIssue(log, { id: 'd', commit: 'ab'.padEnd(40, '1'), workspace: 'elsewhere' });
    await recordIssue(log, { id: 'open', until: 'approval' });
    const queries = await (await replica()).current();

    expect(await queries.landedAs('w', 'AB')).toEqual(['a', 'b']);
    expect(await queries.landedAs('w', 'ab'.padEnd(40, 'f'))).toEqual(['a']);
    expect(await queries.landedAs('w', 'ad')).toEqual([]);
    for (const digits of ['', 'a%'])
      await expect(queries.landedAs('w', digits)).rejects.toThrow('hexadecimal');
  });
});
