import { MessageKind, Reason } from '@cadre/contracts';
import { chatAggregate, messageAggregate, planAggregate } from '@cadre/domain';
import { recordFacts, recordIssue } from '@cadre/testing';
import { describe, expect, test, vi } from 'vitest';
import { rebuild } from './rebuild.js';
import { NEVER, ALWAYS, FIRST, NONE, DATABASES, scene, rowsOf } from './scene.test-support.js';

describe.each(DATABASES)('on %s', (kind) => {
  test('chats are listed newest first, each by its first request and its last message', async () => {
    const { store, log, replica } = scene(kind);
    const ask = (id: string, chat: string, text: string) =>
      recordFacts(log, planAggregate, { id }, [{ case: 'requestMade', value: { chat, text } }]);
    await ask('p1', 'old', `Fix\n\0the ${'long '.repeat(100)}`);
    await ask('p2', 'new', 'Another');
    await ask('p3', 'old', 'And more');
    await recordFacts(log, chatAggregate, { id: 'old' }, [{ case: 'chatArchived', value: {} }]);
    const { database, current } = await replica();
    const queries = await current();

    const first = await queries.chats('w', { ...FIRST, pageSize: 1 });
    expect(first.items).toMatchObject([{ id: 'new', title: 'Another', archived: false }]);
    const updateTime = store.memory.commits[2]!.commit.time;
    expect(await queries.chats('w', { pageSize: 1, pageToken: first.nextPageToken })).toEqual({
      items: [
        {
          id: 'old',
          title: expect.stringMatching(/^Fix the long .{106}…$/),
          archived: true,
          updateTime,
        },
      ],
      nextPageToken: '',
    });
    expect((await queries.chats('elsewhere', FIRST)).items).toEqual([]);
    const rows = await rowsOf(database);
    store.batchSize = 1;
    await rebuild(database, store, NEVER);
    expect(await rowsOf(database)).toEqual(rows);
  });

  test("a run counts on the caller's day, as local or as premium", async () => {
    const { log, replica } = scene(kind);
    vi.spyOn(log, 'now').mockReturnValue(Date.parse('2031-03-01T23:30Z'));
    await recordIssue(log, { id: 'late' });
    vi.spyOn(log, 'now').mockReturnValue(Date.parse('2031-03-02T00:30Z'));
    await recordIssue(log, { id: 'early' });
    const queries = await (await replica()).current();
    const days = async (utcOffsetMinutes: number, local = NONE) =>
      (await queries.usage({ ...ALWAYS, utcOffsetMinutes }, local)).days.map(
        (day) => `${day.date} ${day.local?.runs} ${day.premium?.runs}`,
      );

    expect(await days(0)).toEqual(['2031-03-01 0 2', '2031-03-02 0 2']);
    expect(await days(30)).toEqual(['2031-03-02 0 4']);
    expect(await days(-60, new Set(['script']))).toEqual(['2031-03-01 4 0']);
  });

  test('messages are kept by chat and by user, and the diary by time', async () => {
    const { log, replica } = scene(kind);
    const post = (id: string, value: object) =>
      recordFacts(log, messageAggregate, { id }, [
        { case: 'messagePosted', value: { text: id, ...value } },
      ]);
    await post('one', { chat: 'c' });
    await post('two', { chat: 'c', to: ['ann', 'ann'] });
    for (const id of ['early', 'late']) await post(id, { kind: MessageKind.DIARY });
    const queries = await (await replica()).current();
    const texts = async (found: Promise<{ items: { text: string }[] }>) =>
      (await found).items.map(({ text }) => text);

    expect(await texts(queries.messages('w', { chat: 'c', to: '' }, FIRST))).toEqual([
      'one',
      'two',
    ]);
    expect(
      await texts(queries.messages('w', { chat: 'c', to: '' }, { ...FIRST, pageSize: 1 })),
    ).toEqual(['two']);
    expect(await texts(queries.messages('w', { chat: '', to: 'ann' }, FIRST))).toEqual(['two']);
    expect(await texts(queries.messages('elsewhere', { chat: 'c', to: '' }, FIRST))).toEqual([]);
    expect(await texts(queries.diary(ALWAYS, FIRST))).toEqual(['early', 'late']);
    expect(await texts(queries.diary({ ...ALWAYS, sinceMs: 2_000.5 }, FIRST))).toEqual(['late']);
  });

  test('usage is summed as numbers, and what no run reported stays unknown', async () => {
    const { log, replica } = scene(kind);
    for (const id of ['a', 'b']) await recordIssue(log, { id });
    const queries = await (await replica()).current();

    const total = { runs: 4, unpricedRuns: 2, tokens: 2_000, costUsd: 0.5, durationMs: 5_000 };
    const half = { runs: 2, unpricedRuns: 1, tokens: 1_000, costUsd: 0.25, durationMs: 2_500 };
    expect(await queries.usage(ALWAYS, NONE)).toEqual({
      total,
      epics: { a: half, b: half },
      members: {
        dev: { ...total, runs: 2, unpricedRuns: 0, durationMs: 4_000 },
        reviewer: { runs: 2, unpricedRuns: 2, durationMs: 1_000 },
      },
      runtimes: { script: total },
      days: [
        { date: '1970-01-01', local: { runs: 0, unpricedRuns: 0, durationMs: 0 }, premium: total },
      ],
    });
    const dearest = await queries.usage({ ...ALWAYS, mostEpics: 1 }, NONE);
    expect([dearest.total, Object.values(dearest.epics)]).toEqual([total, [half]]);
    expect((await queries.usage({ ...ALWAYS, untilMs: 1 }, NONE)).total).toEqual({
      runs: 0,
      unpricedRuns: 0,
      durationMs: 0,
    });
  });

  test('a duty is due from its time until it is done', async () => {
    const { log, replica } = scene(kind);
    const { current } = await replica();
    await recordIssue(log, { id: 'done' });
    await recordIssue(log, { id: 'waiting', until: 'filed' });
    const queries = await current();
    expect(await queries.due('executor', Infinity)).toEqual([
      { workspace: 'w', kind: 'issue', id: 'waiting' },
    ]);
    expect(await queries.due('executor', 1_000)).toEqual([]);
  });

  test('any text is only text, in rows and in filters', async () => {
    const { log, replica } = scene(kind);
    const long = Array.from({ length: 2_000 }, (_, at) => (at * 7_919).toString(36)).join('');
    const texts = [
      'a\0b',
      'a%00b',
      'a',
      `'; drop table "issue"; --`,
      '?',
      '\\?',
      '\\',
      '$1 ?? :name',
      '😀',
      '__proto__',
      long,
    ];
    for (const [at, text] of texts.entries()) {
      await recordIssue(log, { id: `i${at}`, source: text, assignee: text, until: 'approval' });
      await recordFacts(log, messageAggregate, { id: `m${at}` }, [
        { case: 'messagePosted', value: { text, to: [text] } },
      ]);
    }
    const { ids, current } = await replica();
    const queries = await current();

    for (const [at, text] of texts.entries()) {
      expect(await ids({ source: text, assignee: text })).toEqual([`i${at}`]);
      expect([await ids({ parent: text }), await ids({ workspace: text })]).toEqual([[], []]);
      expect(await queries.messages('w', { chat: '', to: text }, FIRST)).toMatchObject({
        items: [{ text }],
      });
      expect(
        await ids({ label: text, reasons: [Reason.LEASE], rateLimitedMembers: [text] }),
      ).toEqual([]);
      expect(await queries.due(text, NaN)).toEqual([]);
    }
    expect(Object.keys(await queries.openIssuesByAssignee('w')).sort()).toEqual(texts.toSorted());
    expect(Object.keys((await queries.usage(ALWAYS, NONE)).members).sort()).toEqual(
      [...texts, 'reviewer'].sort(),
    );
  });
});
