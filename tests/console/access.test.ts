import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { AccessRole } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { TestClient } from '../support/client.js';
import { PATIENTLY } from '../support/workspace.js';
import { button, expectAccessible, openTab } from './browser.js';
import { cableTo } from './cable.js';
import { consoleStack } from './stack.js';

const stack = consoleStack();

test('the link signs the local user in with a token of its own, which leaves the address', async () => {
  const { host, server, browser } = stack;
  const { url, expires } = await host.json('console');
  expect(url).not.toContain(server.token);
  expect(Date.parse(expires)).toBeLessThanOrEqual(Date.now() + 3_600_000);

  const page = await openTab(browser, [server.url]);
  await page.goto(url);
  await page.getByRole('button', { name: 'Account of owner' }).waitFor();
  expect(await page.evaluate('navigation.entries().map((entry) => entry.url)')).toEqual([
    `${server.url}/w/test/inbox`,
  ]);
  await page.reload();
  await page.getByText('Nothing needs you').waitFor();

  await server.api.workspaces.revokeToken({ id: url.split('.').at(-2) });
  await page.getByRole('alert').getByText('revoked').waitFor();
  await expectAccessible(page);
  await page.getByLabel('Token').fill(` ${server.token} `);
  await button(page, 'Sign in').click();
  await page.getByText('Nothing needs you').waitFor();
});

test('away from a terminal, `up` leaves its link in a page that only the user can read', async () => {
  const { host, server, browser } = stack;
  const file = join(host.dir, '.cadre/console.html');
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const page = await (await browser.newContext()).newPage();
  await page.goto(pathToFileURL(file).href, { waitUntil: 'commit' });
  await page.getByRole('button', { name: 'Account of owner' }).waitFor();
  expect(new URL(page.url()).origin).toBe(server.url);
  await page.context().close();
});

test('single sign-on comes back to the view that was asked for, with only their workspaces on offer', async () => {
  const { server, browser, provider } = stack;
  provider.accounts.set('lead', { groups: ['leads'] });
  const settings = { access: { 'group:leads': 'approver' } };
  const teams = await Promise.all([stack.team({}, settings), stack.team({}, settings)]);
  const [first, second] = teams.map(({ api }) => api.workspace);

  const page = await openTab(browser, [server.url, new URL(provider.issuer).origin]);
  await page.goto(`${server.url}/w/${first}/board?source=web`);
  await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await page.getByLabel('Name').fill('lead');
  await button(page, 'Sign in').click();
  await page.getByText('No issue matches').waitFor();
  expect(page.url()).toBe(`${server.url}/w/${first}/board?source=web`);

  await button(page, `Workspace ${first}`).click();
  await page.getByRole('menuitem', { name: second }).waitFor();
  expect((await page.getByRole('menuitem').allInnerTexts()).sort()).toEqual([first, second].sort());
  await page.getByRole('menuitem', { name: second }).click();
  await page.waitForURL(`**/w/${second}/inbox`);

  const token = await page.evaluate<string>(`localStorage.getItem('cadre.token')`);
  await page.getByRole('button', { name: 'Account of lead@example.com' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.getByRole('heading', { name: 'Sign in to Cadre' }).waitFor();
  await expect(new TestClient(server.grpc, token, first!).issues.getInbox({})).rejects.toThrow(
    'unauthenticated',
  );
});

test('a lost connection is shown, loses no typing, and what was missed arrives afterwards', async () => {
  const { api } = await stack.team({});
  const id = await api.create('Later', '', { backlog: true });
  const cable = await cableTo(stack.server.url);
  const page = await stack.visit(
    await api.as('writer', AccessRole.CONTRIBUTOR),
    `issues/${id}?tab=comments`,
    { through: cable.url },
  );
  await page.getByRole('textbox').fill('Typed before');
  await page.getByRole('link', { name: 'Overview' }).click();
  await page.getByRole('link', { name: 'Comments' }).click();
  await page.getByText('Live', { exact: true }).waitFor();

  cable.unplug();
  await page.getByText('The connection is lost').waitFor();
  await button(page, 'Comment').click();
  await page.getByRole('alert').getByText('Cadre cannot be reached.').waitFor();
  await api.issues.commentOnIssue({ id, text: 'Said meanwhile' });
  cable.plugIn();

  await page.getByText('Said meanwhile').waitFor();
  await page.getByText('The connection is lost').waitFor({ state: 'detached' });
  await page.route('**/CommentOnIssue', async (route) => {
    await page.getByRole('textbox').fill('Typed before and while it was sent');
    await route.continue();
  });
  await button(page, 'Comment').click();
  await page.locator('.message').getByText('Typed before', { exact: true }).waitFor();
  await expect
    .poll(() => page.getByRole('textbox').inputValue(), PATIENTLY)
    .toBe('and while it was sent');

  await page.getByRole('button', { name: 'Account of writer' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.getByRole('heading', { name: 'Sign in to Cadre' }).waitFor();
  expect(await page.evaluate('sessionStorage.length')).toBe(0);
});

test('the files are served compressed, cached by their hash and under a strict policy', async () => {
  const get = (path: string, init?: RequestInit) => fetch(stack.server.url + path, init);
  const view = await get('/w/test/issues/i-1?tab=runs.txt');
  expect(view.headers.get('cache-control')).toBe('no-cache');
  expect(view.headers.get('content-security-policy')).toMatch(/^default-src 'none'(?!.*unsafe)/);

  const script = await get(/src="(.+?)"/.exec(await view.text())![1]!);
  expect(script.headers.get('content-encoding')).toBe('gzip');
  expect(script.headers.get('cache-control')).toContain('immutable');
  const wrong = [
    get('/assets/gone.js'),
    get('/..%2Fcadre.js'),
    get('/%'),
    get('/', { method: 'POST' }),
  ];
  expect((await Promise.all(wrong)).map(({ status }) => status)).toEqual([404, 404, 404, 404]);
});
