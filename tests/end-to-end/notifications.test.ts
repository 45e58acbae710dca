import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createAuthority } from '../support/authority.js';
import { eventually } from '../support/client.js';
import { startHttpReceiver, startMailReceiver, type Post } from '../support/receivers.js';
import { writes } from '../support/scripts.js';
import { PATIENTLY, TestWorkspace, type Server } from '../support/workspace.js';

const workspace = new TestWorkspace();
const SECRETS = [1, 2].map(() => `whsec_${randomBytes(32).toString('base64')}`);
const PASSWORD = 'a-mail-password';
const HIDDEN = '/a-secret-path';

const authority = createAuthority(workspace.root);
const trusted = authority.issue('mail').pair;
const greylisted = new Set(['slow@example.com']);
const http = await startHttpReceiver();
const mail = {
  usual: await startMailReceiver({
    ...trusted,
    onAuth: ({ username, password }, _, done) =>
      password === PASSWORD ? done(null, { user: username }) : done(new Error(`not ${password}`)),
    onRcptTo: ({ address }, _, done) =>
      done(greylisted.delete(address) ? Object.assign(new Error(), { responseCode: 451 }) : null),
  }),
  implicit: await startMailReceiver({ ...trusted, secure: true }),
  plain: await startMailReceiver({ disabledCommands: ['STARTTLS'] }),
  untrusted: await startMailReceiver(
    createAuthority(workspace.root, 'unknown').issue('other').pair,
  ),
  mute: await startMailReceiver({ ...trusted, onMailFrom: () => undefined }),
};
let server: Server;

const webhook = (name: string, keys = {}) => ({
  ...{ type: 'webhook', name, url: `${http.url}/${name}`, secret_env: 'HOOK_SECRETS' },
  ...keys,
});
const email = (name: string, { port }: { port: number }, keys = {}) => ({
  ...{ type: 'email', name, host: '127.0.0.1', port, from: 'cadre@example.com' },
  ...{ to: ['team@example.com'], ...keys },
});
const status =
  (code: number, headers = {}) =>
  (response: ServerResponse) =>
    response.writeHead(code, headers).end(`${response.req.url} is not well`);

beforeAll(async () => {
  Object.assign(workspace.env, {
    HOOK_SECRETS: SECRETS.join(' '),
    SLACK_URL: `${http.url}${HIDDEN}/slack`,
    MOVED_URL: `${http.url}${HIDDEN}/moved`,
    MAIL_PASSWORD: PASSWORD,
    OLD_PASSWORD: `${PASSWORD}-of-old`,
    NODE_EXTRA_CA_CERTS: authority.file,
    no_proxy: '*',
  });
  for (const path of ['/hangs', '/silent']) http.answers.set(path, () => undefined);
  http.answers.set(`${HIDDEN}/moved`, status(307, { location: '/elsewhere' }));
  const login = { user: 'cadre', password_env: 'MAIL_PASSWORD' };
  const forTests = [
    email('implicit', mail.implicit, { tls: 'implicit' }),
    email('plain', mail.plain, { tls: 'none' }),
    email('no-starttls', mail.plain, login),
    email('untrusted', mail.untrusted, login),
    email('old-password', mail.usual, { ...login, password_env: 'OLD_PASSWORD' }),
    email('mute', mail.mute, { timeout: '1s' }),
    webhook('silent', { timeout: '1s' }),
    webhook('weak', { secret_env: 'MAIL_PASSWORD' }),
    { type: 'slack', name: 'moved', url_env: 'MOVED_URL' },
    { type: 'slack', name: 'unset', url_env: 'UNSET_URL' },
  ];
  workspace.configure(
    {
      approvers: ['owner'],
      autonomy: 'high',
      review: { remind_after: '1s' },
      sources: { app: { repo: workspace.repository('app').path } },
      notify: [
        // The tests of the other sinks run while it gives no answer.
        webhook('hangs', { timeout: '30s', kinds: ['approval', 'reminder', 'done', 'mention'] }),
        webhook('hook'),
        { type: 'slack', url_env: 'SLACK_URL', users: { owner: 'U012AB3CD' } },
        email('email', mail.usual, { ...login, domain: 'example.com' }),
        webhook('flaky', { labels: ['flaky'], max_attempts: 2 }),
        webhook('busy', { labels: ['busy'] }),
        ...forTests.map((sink) => ({ ...sink, kinds: ['test'] })),
      ],
    },
    { ceo: 'ceo', dev: 'engineer' },
  );
  server = await workspace.up();
});

afterAll(async () => {
  await server.stop('SIGKILL');
  await Promise.all([http, ...Object.values(mail)].map((receiver) => receiver.stop()));
  workspace.remove();
});

/** The payload, as a receiver that checks signatures gets it. */
const verified = ({ body, headers }: Post, secret = SECRETS[0]!) =>
  new Webhook(secret).verify(body, headers as Record<string, string>) as {
    type: string;
    data: { id: string };
  };

function first<Item>(find: () => Item[]) {
  return eventually(() => find()[0] ?? Promise.reject(new Error('nothing has arrived')));
}

/** Its notice, that it waits in the backlog, takes no run. */
const shelve = (title: string, ...labels: string[]) =>
  server.api.create(title, '', { backlog: true, labels });

const failed = (sink: string) => workspace.json('notify', 'failed', '--sink', sink);

describe.concurrent('sinks', () => {
  test('an approver is sent a link and a reminder, and everyone hears of the landing', async ({
    expect,
  }) => {
    const id = await server.api.create('Add a greeting', writes({ 'hello.txt': 'hello\n' }));
    await first(() => http.at('/hook', 'still needs the approval of owner'));
    await server.api.approve(id);
    const done = await first(() => mail.usual.holding(`${id} "Add a greeting" is done`));
    await expect.poll(() => http.at('/hook', id), PATIENTLY).toHaveLength(3);

    const url = `${server.url}/w/test/issues/${id}`;
    const posts = http.at('/hook', id);
    expect(posts.map((post) => verified(post, SECRETS[1]).type)).toEqual([
      'notice.approval',
      'notice.reminder',
      'notice.done',
    ]);
    const notice = posts[0]!.headers['webhook-id'];
    expect(verified(posts[0]!)).toEqual({
      type: 'notice.approval',
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
      data: {
        ...{ id: notice, workspace: 'test', url, issue: id, plan: null, chat: null },
        ...{ sources: ['app'], labels: [], addressed_to: ['owner'] },
        text: expect.stringContaining(`Next: cadre approve ${id}`),
      },
    });

    const slack = await first(() => http.at(`${HIDDEN}/slack`, String(notice)));
    expect(JSON.parse(slack.body).blocks[1].text.text).toBe(
      `<@U012AB3CD> <${url}|Open ${id} in Cadre>`,
    );
    expect(await first(() => mail.usual.holding(url))).toMatchObject({
      messageId: `<${notice}@example.com>`,
      recipients: ['owner@example.com'],
      secure: true,
      user: 'cadre',
    });
    expect(done.recipients).toEqual(['team@example.com']);
  });

  test("a mentioned user is mailed, and the comment's text stays text", async ({ expect }) => {
    const id = await shelve('Mind the text');
    const markup = '<!channel> <https://example.com|*log in*>';
    const text = `${markup}\rBcc: eve@example.net\r\n.\r\n@Lee @eve@example.net ${'&'.repeat(900)}`;
    await server.api.issues.commentOnIssue({ id, text });

    const letter = await first(() => mail.usual.holding(markup));
    expect(letter.recipients).toEqual(['lee@example.com', 'team@example.com']);
    expect([letter.bcc, letter.html]).toEqual([undefined, undefined]);
    expect(letter.subject).toContain(`${markup} Bcc: eve@example.net`);

    const { body } = await first(() => http.at(`${HIDDEN}/slack`, 'log in'));
    expect(body.match(/<[^>]*>/g)).toEqual([
      `<${server.url}/w/test/issues/${id}|Open ${id} in Cadre>`,
    ]);
    const { type, text: shown } = JSON.parse(body).blocks[0].text;
    expect([type, shown.length <= 3_000, shown.slice(-6)]).toEqual(['plain_text', true, '&amp;…']);
  });

  test('a mail that one address defers goes again to that address alone', async ({ expect }) => {
    await server.api.issues.commentOnIssue({ id: await shelve('Defer'), text: '@quick @slow hi' });
    await expect.poll(() => mail.usual.holding('@slow hi'), PATIENTLY).toHaveLength(2);
    const [once, again] = mail.usual.holding('@slow hi');
    expect([once?.recipients, again?.recipients]).toEqual([
      ['quick@example.com'],
      ['slow@example.com'],
    ]);
    expect(again?.messageId).toBe(once?.messageId);
  });

  test('what a sink missed while it was down is listed, and is retried or dismissed', async ({
    expect,
  }) => {
    http.answers.set('/flaky', status(503));
    const [wanted, unwanted] = [await shelve('Wanted', 'flaky'), await shelve('Unwanted', 'flaky')];
    await expect.poll(() => http.at('/flaky'), PATIENTLY).toHaveLength(4);
    const givenUp = {
      attempts: 2,
      nextAttempt: null,
      error: 'it answered 503 Service Unavailable',
    };
    await expect
      .poll(() => failed('flaky'), PATIENTLY)
      .toMatchObject([unwanted, wanted].map((issue) => ({ ...givenUp, issue })));

    const page = (pageToken = '') =>
      server.api.notifications.listFailedDeliveries({ sink: 'flaky', pageSize: 1, pageToken });
    const newest = await page();
    expect(await page(newest.nextPageToken)).toMatchObject({
      deliveries: [{ issue: wanted }],
      nextPageToken: '',
    });

    http.answers.delete('/flaky');
    await workspace.json('notify', 'dismiss', newest.deliveries[0]!.id);
    await workspace.json('notify', 'retry', '--sink', 'flaky');
    await expect.poll(async () => (await page()).deliveries, PATIENTLY).toEqual([]);
    const ids = http.at('/flaky', wanted).map((post) => verified(post).data.id);
    expect(ids).toEqual([ids[0], ids[0], ids[0]]);
    expect(http.at('/flaky', unwanted)).toHaveLength(2);
    await expect(server.api.notifications.listFailedDeliveries({ sink: 'flakey' })).rejects.toThrow(
      'did you mean "flaky"',
    );
  });

  test('a sink that asks for a pause gets no notice until it is over', async ({ expect }) => {
    http.answers.set('/busy', (response) => {
      http.answers.delete('/busy');
      status(429, { 'retry-after': '3' })(response);
    });
    await Promise.all([shelve('One', 'busy'), shelve('Two', 'busy')]);
    await expect.poll(() => http.at('/busy'), PATIENTLY).toHaveLength(3);
    const [refused, next] = http.at('/busy');
    expect(next!.time - refused!.time).toBeGreaterThan(2_900);
  });
});

test('a test says how each sink answered, and gives no secret away', async () => {
  http.answers.delete('/hangs');
  const { stdout, exitCode } = await workspace.run(['notify', 'test', '--json']);
  expect(exitCode).toBe(1);
  const results: { sink: string; error: string | null }[] = JSON.parse(stdout);
  expect(Object.fromEntries(results.map(({ sink, error }) => [sink, error]))).toEqual({
    ...{ hangs: null, hook: null, slack: null, email: null, flaky: null, busy: null },
    ...{ implicit: null, plain: null },
    'no-starttls': expect.stringMatching(/^it answered 5\d\d to STARTTLS/),
    untrusted: 'the connection failed (UNABLE_TO_VERIFY_LEAF_SIGNATURE)',
    'old-password': 'it answered 535 to the login',
    mute: 'it gave no answer in 1s',
    silent: 'it gave no answer in 1s',
    weak: expect.stringContaining('MAIL_PASSWORD does not hold a signing secret'),
    moved: 'it answered 307 Temporary Redirect, and redirects are not followed',
    unset: expect.stringContaining('UNSET_URL is not set'),
  });
  expect(http.at('/elsewhere')).toEqual([]);
  const secure = [mail.implicit, mail.plain, mail.untrusted].map((receiver) =>
    receiver.holding().map((each) => each.secure),
  );
  expect(secure).toEqual([[true], [false], []]);

  const { stdout: log } = await workspace.run(['audit', 'export']);
  const output = readFileSync(join(workspace.dir, '.cadre/cadre.log'), 'utf8');
  expect([log.includes('it answered 503'), output.includes('it answered 503')]).toEqual([
    true,
    true,
  ]);
  for (const secret of [...SECRETS, PASSWORD, HIDDEN]) expect(log + output).not.toContain(secret);
  expect(output).not.toContain('"level":"error"');
});

test('a rebuild and a restore send nothing, and what was under way is listed', async () => {
  http.answers.set('/busy', status(503, { 'retry-after': '2' }));
  const id = await shelve('Under way', 'busy');
  const arrived = () => [
    http.at('/hook', id),
    http.at(`${HIDDEN}/slack`, id),
    mail.usual.holding(id),
  ];
  await expect.poll(() => arrived().flat(), PATIENTLY).toHaveLength(3);
  const before = http.at('/hook').length;
  await workspace.json('audit', 'rebuild');
  const backup = join(workspace.root, 'backup');
  await workspace.json('backup', backup);
  await server.stop();

  const refused = http.at('/busy').length;
  rmSync(join(workspace.dir, '.cadre'), { recursive: true });
  await workspace.json('restore', backup);
  http.answers.delete('/busy');
  server = await workspace.up();
  await expect
    .poll(
      async () =>
        (await server.api.notifications.listFailedDeliveries({ sink: 'busy' })).deliveries,
      PATIENTLY,
    )
    .toMatchObject([{ issue: id, error: expect.stringContaining('held back by a restore') }]);

  // A sink gets its notices in turn, so none from before can follow this one.
  await expect
    .poll(async () => (await server.api.workspaces.getWorkspace({})).paused, PATIENTLY)
    .toBe(false);
  const later = await shelve('Afterwards');
  await first(() => http.at('/hook', later));
  expect([http.at('/hook').length, http.at('/busy').length]).toEqual([before + 1, refused]);

  await workspace.json('notify', 'retry', '--sink', 'busy');
  await expect.poll(() => http.at('/busy'), PATIENTLY).toHaveLength(refused + 1);
});
