import { nameOf, NoticeKind, type Plain, type Sink } from '@cadre/contracts';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { issueMessages } from '../chat/issue-messages.js';
import { remindApprovers } from '../gate/gate.js';
import { anIssue, WANTS_CHANGES, type IssueStory } from '../issue/issue-story.test-support.js';
import { aRequest, replies } from '../plan/plan-story.test-support.js';
import { aSource, FAILED, valuesOf } from '../scenario.test-support.js';
import { linkTo, postMessage, testNotice, type Message } from './notice.js';
import { recipientsOf } from './sink.js';
import { aMailServer, aSink } from './sinks.test-support.js';

const OCCASION = { id: 'n-1', timeMs: 1_000 };

const messagesOf = ({ state, last }: IssueStory) => issueMessages(state, last);

/** `approval dana`, for each message that goes to sinks. */
const newsOf = (messages: Message[]) =>
  messages.flatMap(({ news }) =>
    news ? [[nameOf(NoticeKind, news.kind), ...news.addressedTo].join(' ')] : [],
  );

describe('what sinks are told', () => {
  const gated = () => anIssue({ approvers: ['dana', 'group:ops:2'] }).atTheGate();

  test.each<[string, () => IssueStory]>([
    ['done', () => anIssue().atTheGate().landing()],
    ['cancelled', () => anIssue().cancelled()],
    ['blocked', () => gated().rejectedBy('dana')],
    ['returned', () => anIssue().executed().reviewed(WANTS_CHANGES)],
    ['needs_person', () => anIssue({ maxRounds: 0 }).executed().reviewed(WANTS_CHANGES)],
    ['approval dana group:ops', gated],
    ['reminder dana group:ops', () => gated().when((issue) => remindApprovers(issue, Infinity))],
    ['mention lee', () => anIssue().commented('What do you say, @Lee?')],
  ])('of an issue: %s', (news, story) => {
    expect(newsOf(messagesOf(story()))).toEqual([news]);
  });

  test('of a plan: that it waits for approval or has failed, but no reply', () => {
    const proposed = aRequest({ planApproval: true }).orchestrated(
      replies('Two parts.', { source: 'api' }, { source: 'web', labels: ['ui'] }),
    );
    expect(newsOf(proposed.messages)).toEqual(['approval']);
    expect(proposed.messages.at(-1)?.news).toMatchObject({
      sources: ['api', 'web'],
      labels: ['ui'],
    });
    expect(newsOf(aRequest().orchestrated(replies('It is in the README.')).messages)).toEqual([]);
    const failed = aRequest().times(3, (plan) => plan.orchestrated(FAILED));
    expect(newsOf(failed.messages)).toEqual(['request_closed']);
  });
});

test('that an issue with no chat is in the backlog is posted only for a sink', () => {
  const { state, last } = anIssue({}, { backlog: true });
  const posted = (chat: string, ...notify: Plain<Sink>[]) =>
    issueMessages({ ...state, chat }, last)
      .flatMap((message) => postMessage(message, OCCASION, { notify, sources: [] }))
      .map((fact) => fact.case);
  expect(posted('')).toEqual([]);
  expect(posted('', aSink('all'))).toEqual(['messagePosted', 'deliveryRequested']);
  expect(posted('c-1')).toEqual(['messagePosted']);
});

describe('posting a message', () => {
  const issue = anIssue({ approvers: ['dana'] }, { labels: ['Billing'] }).atTheGate();
  const [message] = messagesOf(issue) as [Message];
  const owed = (...notify: Plain<Sink>[]) =>
    valuesOf(postMessage(message, OCCASION, { notify, sources: [] }), 'deliveryRequested').flatMap(
      ({ sinks }) => sinks,
    );

  test('with no sinks records the message alone', () => {
    const facts = postMessage(message, OCCASION, { notify: [], sources: [] });
    expect(facts).toEqual([{ case: 'messagePosted', value: { ...message, news: undefined } }]);
  });

  test.each<[Partial<Plain<Sink>>, boolean]>([
    [{}, true],
    [{ kinds: [NoticeKind.DONE, NoticeKind.APPROVAL] }, true],
    [{ kinds: [NoticeKind.DONE] }, false],
    [{ sources: ['api'] }, true],
    [{ sources: ['web'] }, false],
    [{ labels: ['billing'] }, true],
    [{ labels: ['ui'] }, false],
    [{ addressedTo: ['dana'] }, true],
    [{ addressedTo: ['lee'] }, false],
    [{ kinds: [NoticeKind.APPROVAL], sources: ['web'] }, false],
    [{ kind: { case: 'email', value: aMailServer({ users: { lee: 'l@example.com' } }) } }, false],
  ])('to a sink with %j: %s', (fields, passes) => {
    expect(owed(aSink('all'), aSink('some', fields))).toEqual(passes ? ['all', 'some'] : ['all']);
  });
});

test("a plan's notice goes to no sink whose filter leaves out one of its local_only sources", () => {
  const { messages } = aRequest({ planApproval: true }).orchestrated(
    replies('Two parts.', { source: 'api' }, { source: 'web' }),
  );
  const notify = [['web'], ['api'], ['web', 'api'], []].map((sources) =>
    aSink(sources.join('-') || 'all', { sources }),
  );
  const sources = [aSource('api', { localOnly: true }), aSource('web')];
  const facts = postMessage(messages.at(-1)!, OCCASION, { notify, sources });
  expect(valuesOf(facts, 'deliveryRequested')[0]?.sinks).toEqual(['api', 'web-api', 'all']);
});

describe('mail', () => {
  const server = aMailServer({
    to: ['team@example.com'],
    users: { dana: 'd@elsewhere.example', 'group:ops': 'ops@example.com' },
    domain: 'example.com',
  });

  test.each([
    [[], ['team@example.com']],
    [['dana'], ['d@elsewhere.example']],
    [['group:ops'], ['ops@example.com']],
    [['lee', 'lee@example.com'], ['lee@example.com']],
    [['group:qa', 'member:ceo'], ['team@example.com']],
    [['lee@elsewhere.example', 'a,b', 'a%b.example'], ['team@example.com']],
  ])('for %j goes to %j', (addressedTo, addresses) => {
    expect(recipientsOf(server, { addressedTo })).toEqual(addresses);
  });

  test('with no domain, goes to no address that the config does not name', () => {
    const name = fc.oneof(fc.string(), fc.emailAddress(), fc.constantFrom('constructor', 'a@'));
    fc.assert(
      fc.property(fc.array(name), (addressedTo) => {
        const addresses = recipientsOf({ ...server, users: {}, domain: '' }, { addressedTo });
        expect(addresses).toEqual(['team@example.com']);
      }),
      { seed: 1 },
    );
  });
});

test("a link leads to the notice's issue, else to its workspace", () => {
  const notice = testNotice(OCCASION, 'acme', 'dana');
  const at = 'https://cadre.example.com';
  expect(linkTo({ ...notice, issue: 'i-1' }, 'acme', at)).toBe(`${at}/w/acme/issues/i-1`);
  expect(linkTo(notice, 'acme', at)).toBe(`${at}/w/acme`);
  expect(linkTo(notice, 'acme', undefined)).toBe('');
});
