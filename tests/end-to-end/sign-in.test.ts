import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AccessRole, AccountService, LogService } from '@cadre/contracts';
import { startNatsServer } from '@cadre/nats-server';
import { PlainBrowser, startOidcProvider, type OidcProvider } from '@cadre/testing';
import { Code, createClient } from '@connectrpc/connect';
import { createGrpcTransport } from '@connectrpc/connect-node';
import { UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually, TestClient } from '../support/client.js';
import { ADMIN_TOKEN, serve, type Served } from '../support/processes.js';
import { TestWorkspace } from '../support/workspace.js';

const workspace = new TestWorkspace();
let provider: OidcProvider;
let nats: Awaited<ReturnType<typeof startNatsServer>>;
const services: Served[] = [];
let gateway: Served;
let replica: Served;

beforeAll(async () => {
  [provider, nats] = await Promise.all([
    startOidcProvider(),
    startNatsServer({ dir: join(workspace.root, 'nats') }),
  ]);
  provider.accounts.set('dana', { groups: ['Shop'] }).set('mal', { email_verified: false });
  const start = async (name: 'gateway' | 'router', folder: string, more = {}) => {
    const variables = { ...provider.variables, ...more };
    const service = await serve(name, join(workspace.root, folder), nats, variables);
    services.push(service);
    return service;
  };
  gateway = await start('gateway', 'first');
  [replica] = await Promise.all([
    start('gateway', 'second', { CADRE_PUBLIC_URL: gateway.url }),
    start('router', 'router'),
  ]);
  workspace.configure({
    sources: { app: { repo: workspace.repository('app').path } },
    access: { 'group:shop': 'contributor' },
  });
  const operator = { CADRE_URL: gateway.grpc, CADRE_TOKEN: ADMIN_TOKEN };
  expect((await workspace.run(['apply'], operator)).stderr).toBe('');
});

afterAll(async () => {
  await Promise.all([provider.stop(), ...services.map((service) => service.stop())]);
  await nats.stop();
  workspace.remove();
});

const wire = () => createGrpcTransport({ baseUrl: `http://${gateway.grpc}` });
const as = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
const whoIs = (token: string) => createClient(AccountService, wire()).listWorkspaces({}, as(token));
const DANA = {
  user: 'dana@example.com',
  groups: ['shop'],
  workspaces: [{ name: 'test', role: AccessRole.CONTRIBUTOR }],
};

describe('an ID token', () => {
  test.each([
    [{ iss: 'https://other.example' }, '"iss"'],
    [{ aud: 'another-app' }, '"aud"'],
    [{ exp: 1 }, 'has expired'],
    [{ exp: undefined }, '"exp"'],
    [{ email_verified: false }, 'has not verified'],
  ])('with %o is refused', async (claims, why) => {
    await expect(whoIs(await provider.idToken('dana', claims))).rejects.toMatchObject({
      code: Code.Unauthenticated,
      rawMessage: expect.stringContaining(why),
    });
  });

  test("with no signature, or with another token's, is refused", async () => {
    const [header, body] = (await provider.idToken('dana')).split('.');
    const [, , signature] = (await provider.idToken('eli')).split('.');
    const [unsigned] = new UnsecuredJWT({}).encode().split('.');
    for (const token of [`${header}.${body}.${signature}`, `${unsigned}.${body}.`])
      await expect(whoIs(token)).rejects.toMatchObject({ code: Code.Unauthenticated });
  });

  test('follows the provider to a new key, and the old key stops counting', async () => {
    const old = await provider.idToken('dana');
    expect(await whoIs(old)).toMatchObject(DANA);
    await provider.rotateKey();
    expect(await eventually(async () => whoIs(await provider.idToken('dana')))).toMatchObject(DANA);
    await expect(whoIs(old)).rejects.toMatchObject({ code: Code.Unauthenticated });
  });
});

describe('a browser', () => {
  const toCallback = (browser: PlainBrowser, name: string) =>
    browser.signIn(`${gateway.url}/auth/login?next=/w/test?tab=1`, name, /\/auth\/callback\?/);

  test('comes back to its page with a session that every replica knows, until it signs out', async () => {
    const browser = new PlainBrowser();
    const callback = await toCallback(browser, 'dana');
    const answer = await browser.visit(callback.href.replace(gateway.url, replica.url));
    const [page, token = ''] = answer.headers.get('location')!.split('#token=');
    expect(page).toBe('/w/test?tab=1');
    expect(await whoIs(token)).toMatchObject(DANA);
    await expect(
      new TestClient(gateway.grpc, token, 'test').as('x', AccessRole.ADMIN),
    ).rejects.toThrow('takes the role admin');
    expect((await browser.visit(callback)).status).toBe(401);

    await createClient(AccountService, wire()).signOut({}, as(token));
    await expect(whoIs(token)).rejects.toMatchObject({ code: Code.Unauthenticated });
  });

  test('cannot finish a sign-in that another began', async () => {
    const answer = await new PlainBrowser().visit(await toCallback(new PlainBrowser(), 'dana'));
    expect([answer.status, await answer.text()]).toEqual([
      401,
      expect.stringContaining('began elsewhere'),
    ]);
  });

  test.each([
    ['mal', 'has not verified the address'],
    ['', 'access_denied'],
  ])('is told why %j is not signed in', async (name, why) => {
    await expect(new PlainBrowser().signIn(`${gateway.url}/auth/login`, name)).rejects.toThrow(why);
  });

  test('is sent to no other site', async () => {
    const answer = await new PlainBrowser().visit(`${gateway.url}/auth/login?next=//other.example`);
    expect([answer.status, answer.headers.get('location')]).toEqual([400, null]);
  });
});

describe('cadre login', () => {
  const file = () => join(workspace.env.CADRE_CONFIG_DIR!, 'logins.json');
  const stored = () => JSON.parse(readFileSync(file(), 'utf8'));
  const makeStale = (login = stored()[0]) =>
    writeFileSync(file(), JSON.stringify([{ ...login, renewAt: 0 }]));

  async function logIn(name: string, ...flags: string[]) {
    const command = workspace.run(['login', gateway.url, '--json', ...flags], { BROWSER: 'true' });
    const page = await new Promise<string>((resolve, reject) => {
      command.stderr.on('data', (data) =>
        resolve(/http\S+/.exec(String(data))?.[0] ?? String(data)),
      );
      void command.then(({ stderr }) => reject(new Error(stderr)));
    });
    await new PlainBrowser().signIn(page, name);
    return command;
  }

  test('keeps a login privately, renews it once for commands side by side, and ends it', async () => {
    expect(JSON.parse((await logIn('dana')).stdout)).toMatchObject({ user: 'dana@example.com' });
    expect(statSync(file()).mode & 0o777).toBe(0o600);

    provider.accounts.set('dana', { groups: ['shop', 'new'] });
    makeStale();
    const [caller, sources] = await Promise.all([
      workspace.json('whoami'),
      workspace.json('sources'),
    ]);
    expect([caller.groups, sources[0].name]).toEqual([['shop', 'new'], 'app']);
    makeStale();
    await workspace.json('whoami');

    const elsewhere = await workspace.run(['whoami'], { CADRE_URL: replica.url });
    expect(elsewhere.stderr).toContain('set CADRE_TOKEN');

    const [login] = stored();
    await workspace.json('logout');
    expect(stored()).toEqual([]);
    makeStale(login);
    expect((await workspace.run(['whoami'])).stderr).toContain('the login has ended');
  });

  test.concurrent('--device signs in on a machine with no browser', async () => {
    expect((await logIn('eli', '--device')).exitCode).toBe(0);
    expect(await workspace.json('whoami')).toMatchObject({
      user: 'eli@example.com',
      workspaces: [],
    });
  });

  test.concurrent('an ID token that expires during a stream ends it as one to resume', async () => {
    // The gateway allows for ten seconds between clocks.
    const lasting = async (seconds: number) => {
      const token = await provider.idToken('dana', { exp: Date.now() / 1_000 - 10 + seconds });
      const stream = createClient(LogService, wire()).watchEvents({ workspace: 'test' }, as(token));
      const events = stream[Symbol.asyncIterator]();
      await events.next();
      return events;
    };
    const events = await eventually(() => lasting(3));
    const toTheEnd = async () => {
      while (!(await events.next()).done);
    };
    await expect(toTheEnd()).rejects.toMatchObject({ code: Code.Unavailable });
  });
});

test('while the provider is down, tokens work, and an unknown key is an outage rather than a refusal', async () => {
  const { token } = await new TestClient(gateway.grpc, ADMIN_TOKEN, 'test').as(
    'ci',
    AccessRole.VIEWER,
  );
  await provider.rotateKey();
  await provider.stop();
  expect(await whoIs(token)).toMatchObject({ user: 'ci' });
  const unknown = await provider.idToken('dana');
  await eventually(() => expect(whoIs(unknown)).rejects.toMatchObject({ code: Code.Unavailable }));
});
