import { AccessRole, Priority, Status } from '@cadre/contracts';
import { writeFiles } from '@cadre/testing';
import { expect, test } from 'vitest';
import type { TeamScript } from '../support/scripted-team.js';
import { PATIENTLY } from '../support/workspace.js';
import { button, confirm, expectAccessible, goTo } from './browser.js';
import { consoleStack } from './stack.js';

const stack = consoleStack();

/** Writes a greeting, and a better one once somebody has asked for that. */
const GREETER: TeamScript = {
  'backend.execute': ({ prompt, write }) =>
    write('greeting.txt', prompt.includes('Be warmer') ? 'Welcome, friend\n' : 'Hello\n'),
};

test('a request is planned, edited, accepted, watched, approved and reported', async () => {
  const script: TeamScript = {
    'ceo.plan': () => ({
      plan: {
        title: 'Prices',
        issues: [
          { key: 'a', title: 'Serve prices', source: 'api' },
          { key: 'b', title: 'Needless step', source: 'api', blocked_by: ['a'] },
          { key: 'c', title: 'Show prices', source: 'web', blocked_by: ['b'] },
        ],
      },
    }),
    'backend.execute': async ({ write, until }) => {
      const talk = setInterval(() => console.log('\x1b[32mcounting the prices\x1b[0m'), 200);
      await until('go');
      clearInterval(talk);
      write('prices.ts', 'export const price = 42;\n');
    },
    'frontend.execute': ({ run, write }) => write('page.txt', run.issue.title),
    'ceo.report': () => ({ summary: 'Prices are **live**.' }),
  };
  const { api, repos, workspace } = await stack.team(script, { plan_approval: true });
  const page = await stack.visit(api, 'inbox');

  await page.getByRole('link', { name: 'Ask for something' }).click();
  await page.getByLabel('Request').fill('Show our prices');
  await page.keyboard.press('Control+Enter');
  await page.getByRole('button', { name: 'Needless step' }).click();
  await expectAccessible(page);
  await confirm(page, 'Remove');
  await page.getByRole('button', { name: 'Show prices' }).click();
  expect(await page.getByRole('checkbox', { name: 'Serve prices' }).isChecked()).toBe(true);
  await page.getByLabel('Title', { exact: true }).fill('Show prices in euros');
  await page.keyboard.press('Escape');
  await confirm(page, 'Keep');
  await page.getByLabel('Request').fill('And then in yen');
  await page.reload();
  await button(page, 'Discard edits').waitFor();
  expect(await page.getByLabel('Request').inputValue()).toBe('And then in yen');
  await expectAccessible(page);
  await button(page, 'Accept with edits').click();

  const graph = page.getByRole('group', { name: 'Dependency graph' });
  await graph.getByRole('link', { name: /in euros.*Waits for i-/ }).waitFor();
  await graph.getByRole('link', { name: /Serve prices.*backend is working/ }).click();
  const transcript = page.getByRole('group', { name: 'Transcript' });
  await expect.poll(() => transcript.innerText(), PATIENTLY).toMatch(/^counting the prices$/m);
  workspace.signal('go');

  await goTo(page, 'Inbox');
  await page.locator('.diff .hljs-keyword', { hasText: 'export' }).waitFor();
  await page.getByText('Check passed').waitFor();
  await expectAccessible(page);
  await button(page, 'Approve').click({ trial: true });
  await page.keyboard.press('a');
  await page.locator('.dialog [type=submit]:focus').waitFor();
  await page.keyboard.press('Enter');

  // The next thing that needs this person opens by itself.
  await page.locator('.diff').getByText('Show prices in euros').waitFor();
  await button(page, 'Approve').click();
  await page.getByText('No check has run on it.').waitFor();
  await confirm(page, 'Approve');
  await page.getByText('Nothing needs you').waitFor();

  await goTo(page, 'Chat');
  await page.getByRole('link', { name: 'Show our prices' }).click();
  await page.getByText('2 of 2 done').waitFor();
  await page
    .locator('.message', { hasText: 'Report' })
    .locator('strong', { hasText: 'live' })
    .waitFor();
  expect(repos.web.git('show', 'main:page.txt')).toBe('Show prices in euros');
});

test('a rejection goes back with its guidance, the past stays on view, and the fix can be undone', async () => {
  const { api, repos } = await stack.team(GREETER);
  const id = await api.create('Greet visitors', '');
  const page = await stack.visit(api, `issues/${id}`);
  const diff = page.locator('.diff');

  await diff.getByText('Hello').waitFor();
  await button(page, 'Reject').click();
  await page.getByLabel('What is wrong').fill('Be warmer');
  await page.keyboard.press('Escape');
  await button(page, 'Reject').click();
  expect(await page.getByLabel('What is wrong').inputValue()).toBe('Be warmer');
  await confirm(page, 'Reject');
  await button(page, 'Show it as it is now').waitFor();
  await api.atGate(id);
  await button(page, 'Show it as it is now').click();
  await diff.getByText('Welcome, friend').waitFor();
  await button(page, 'Approve').click();
  await confirm(page, 'Approve');
  await page.getByText(/Landed as/).waitFor();
  expect(repos.api.git('show', 'main:greeting.txt')).toContain('Welcome, friend');

  await page.getByRole('link', { name: 'History' }).click();
  const past = page.getByRole('group', { name: 'The issue as it was' });
  await past.getByText('Welcome, friend').waitFor();
  await page.getByRole('button', { name: /owner rejected \w+: Be warmer/ }).click();
  await past.getByText('Rejected by owner').first().waitFor();
  await past.locator('.diff').getByText('Hello').waitFor();
  await expectAccessible(page);

  // The whole board at that same moment, through a link that survives a reload.
  await page.getByRole('link', { name: `Only ${id}` }).click();
  await page.reload();
  const card = (column: string) =>
    page.getByRole('group', { name: column, exact: true }).getByText('Greet visitors').waitFor();
  await card('Blocked');
  const slider = page.getByRole('slider');
  await slider.press('Home');
  await page.getByText('There were no issues yet').waitFor();
  await slider.press('End');
  await card('Done');
  await button(page, 'Verify the log').click();
  await page.getByText('The log is sound.').waitFor();

  await page.goto(page.url().replace(/audit.*/, `issues/${id}`));
  await button(page, 'Undo').click();
  await confirm(page, 'Undo');
  await page.waitForURL(`**/issues/${id}-undo`);
  await page.getByText(/Landed as/).waitFor();
  expect(repos.api.git('ls-tree', '--name-only', 'main')).not.toContain('greeting.txt');
});

test('an approval is for the change that was on the screen, and no newer one', async () => {
  const { api } = await stack.team(GREETER);
  const id = await api.create('Greet visitors', '');
  await api.atGate(id);
  const page = await stack.visit(api, `issues/${id}?tab=runs`);
  const openTab = async (name: string) => {
    await page.getByRole('link', { name }).click();
    await page.locator('[aria-current]', { hasText: name }).waitFor();
  };
  await button(page, 'Approve').waitFor();
  await page.waitForFunction(`performance.getEntries().some(({ name }) => name.endsWith('Blob'))`);
  await openTab('Comments');
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  await openTab('Overview');
  await page.locator('.diff').getByText('Hello').waitFor();
  await openTab('Comments');
  await button(page, 'Approve').click();

  await api.reject(id, 'Be warmer');
  await api.issues.retryIssue({ id });
  await api.atGate(id);
  await page.getByText('has been replaced').waitFor();
  await page.locator('.dialog [type=submit]').click();

  await page.getByRole('alert').getByText('not the digest of the current change').waitFor();
  await confirm(page, 'Close');
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  await openTab('Overview');
  await page.locator('.diff-code').waitFor();
  expect(await page.locator('.diff-code').allInnerTexts()).toEqual(['Hello']);
  expect((await api.show(id)).decisions).toEqual([]);
});

test('a requester who may not approve is offered only to reject', async () => {
  const settings = { approvers: ['owner', 'dana'], requester_may_approve: false };
  const { api } = await stack.team(GREETER, settings);
  const id = await api.create('Greet visitors', '');
  const page = await stack.visit(api, `issues/${id}`);
  await button(page, 'Reject').click({ trial: true });
  expect(await button(page, 'Approve').count()).toBe(0);

  const other = await stack.visit(await api.as('dana', AccessRole.APPROVER), `issues/${id}`);
  await button(other, 'Approve').click();
  await confirm(other, 'Approve');
  expect((await api.show(id)).decisions).toMatchObject([{ by: 'user:dana' }]);
});

test('a parked review is sent back, and then settled together with the gate', async () => {
  const { api, repos, workspace } = await stack.team(
    {
      'backend.execute': ({ prompt, exists, write }) => {
        if (!exists('greeting.txt')) write('greeting.txt', 'Hello\n');
        if (prompt.includes('Be warmer')) write('greeting.txt', 'Welcome, friend\n');
      },
      'reviewer.review': () => ({ verdict: 'request_changes', summary: 'Too cold.' }),
    },
    { autonomy: 'medium', review: { max_rounds: 1 } },
  );
  writeFiles(workspace.dir, {
    'team/reviewer.md': '---\nrole: code-reviewer\nruntime: script\n---\n',
  });
  await workspace.json('apply');
  const id = await api.create('Greet visitors', '');
  await api.until(id, 'in_review human_review');
  const page = await stack.visit(api, 'inbox');

  await page.getByRole('heading', { name: 'Reviews' }).waitFor();
  await page.getByRole('list', { name: 'Verdicts' }).getByText('Too cold.').first().waitFor();
  await button(page, 'Reject').click();
  await page.getByLabel('What is wrong').fill('Be warmer');
  expect(await page.getByRole('checkbox').count()).toBe(0);
  await confirm(page, 'Reject');

  // Two rounds of work and review before the rejection, and two after it.
  await expect.poll(async () => (await api.show(id)).runs, PATIENTLY).toHaveLength(8);
  await api.until(id, 'in_review human_review');
  await page.goto(page.url().replace(/inbox.*/, `issues/${id}`));
  await page.locator('.diff').getByText('Welcome, friend').waitFor();
  await button(page, 'Approve').click();
  await confirm(page, 'Approve');
  await page.getByText(/Landed as/).waitFor();
  expect(repos.api.git('log', '-1', '--format=%(trailers)')).toContain(
    'Reviewed-by: owner\nApproved-by: owner',
  );
});

test('a question is answered with a completed mention, and a viewer is offered nothing', async () => {
  const { api } = await stack.team({
    'backend.execute': () => ({ outcome: 'question', summary: 'Which colour?' }),
    'frontend.execute': ({ write }) => write('colour.txt', 'teal'),
  });
  const page = await stack.visit(api, 'board');
  await button(page, 'New issue').click();
  await page.getByLabel('Title', { exact: true }).fill('Paint it');
  await page.getByLabel('Priority').selectOption('High');
  await page.reload();
  await button(page, 'New issue').click();
  await confirm(page, 'File it');
  await button(page, 'Answer').click();
  const answer = page.getByLabel('Your answer');
  await answer.pressSequentially('Ask @fr');
  await page.getByRole('option', { name: 'frontend' }).waitFor();
  await expectAccessible(page);
  await answer.press('Enter');
  await confirm(page, 'Close');
  await button(page, 'Answer').click();
  expect(await answer.inputValue()).toBe('Ask @frontend ');
  await confirm(page, 'Answer');
  const id = page.url().split('/').at(-1)!;
  expect(await api.atGate(id)).toMatchObject({
    change: { author: 'frontend' },
    priority: Priority.HIGH,
  });

  const other = await stack.visit(
    await api.as('owner', AccessRole.VIEWER),
    `issues/${id}?tab=comments`,
  );
  await other.getByText('Ask @frontend').waitFor();
  expect(await other.getByRole('main').getByRole('button').count()).toBe(0);

  await button(page, 'Cancel').click();
  await confirm(page, 'Cancel the issue');
  await other.getByText('Cancelled', { exact: true }).waitFor();
  expect((await api.show(id)).status).toBe(Status.CANCELLED);
});
