import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { startHttpReceiver } from '../support/receivers.js';
import { PATIENTLY } from '../support/workspace.js';
import { button, expectAccessible, goTo } from './browser.js';
import { consoleStack } from './stack.js';

const stack = consoleStack();

test('what an agent writes stays text, and makes the browser fetch nothing', async () => {
  const { api } = await stack.team({
    'backend.execute': ({ run, write }) => {
      write('page.html', '<script>alert(1)</script>\nadmin = false \u202e// true\n');
      console.log(run.issue.title);
      const summary = [
        run.issue.title,
        '<script>alert(2)</script>',
        '![chart](https://pictures.invalid/chart.png) &copy;',
        '[one](javascript:alert(3)) [two](//elsewhere.invalid) [three](/auth/login)',
        '[docs](https://docs.invalid/page)',
      ];
      return { summary: summary.join('\n\n') };
    },
  });
  const title = '<img src="https://pictures.invalid/a.png" onerror="alert(0)">';
  const id = await api.create(
    title,
    `<iframe src="https://frames.invalid"></iframe>\n\n${'- '.repeat(100)}deep`,
    { check: 'true # \u200b' },
  );
  const page = await stack.visit(api, `issues/${id}`);

  const result = page.getByRole('region', { name: 'Result' });
  await result.getByText('<script>alert(2)</script>').waitFor();
  expect(await result.innerText()).toContain(title);
  expect(await result.innerText()).toContain('[image: chart] ©');
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(title);
  const links = await result.getByRole('link').all();
  expect(await Promise.all(links.map((link) => link.getAttribute('href')))).toEqual([
    'https://pictures.invalid/chart.png',
    'https://docs.invalid/page',
  ]);
  await page.getByText('- - - deep').waitFor();
  await result.locator('mark', { hasText: 'U+200B' }).waitFor();
  await page.locator('.diff mark', { hasText: 'U+202E' }).waitFor();
  expect(await page.locator('main').locator('img, script, iframe').count()).toBe(0);

  await page.getByRole('link', { name: 'Runs' }).click();
  await page.locator('summary').click();
  await page.getByRole('group', { name: 'Transcript' }).getByText(title).waitFor();
  expect(await page.locator('main').locator('img, script, iframe').count()).toBe(0);
});

test('a long diff and a long column draw only what is in view, and can be read to their ends', async () => {
  const { api } = await stack.team({
    'backend.execute': ({ write }) =>
      write('rows.ts', Array.from({ length: 20_000 }, (_, n) => `row(${n + 1});\n`).join('')),
  });
  const id = await api.create('Add the rows', '');
  await api.create('The oldest idea', '', { backlog: true });
  await Promise.all(
    Array.from({ length: 110 }, (_, n) => api.create(`Idea ${n}`, '', { backlog: true })),
  );
  const page = await stack.visit(api, `issues/${id}`);
  const scrollTo = (group: string, text: string) =>
    expect
      .poll(async () => {
        await page.getByRole('group', { name: group, exact: true }).press('End');
        return page.getByText(text).count();
      }, PATIENTLY)
      .toBe(1);

  await page.getByText('row(1);').waitFor();
  await scrollTo('Issue', 'row(20000);');
  expect(await page.locator('.diff-line').count()).toBeLessThan(200);

  await goTo(page, 'Inbox');
  await page.getByRole('link', { name: '111 in the backlog' }).waitFor();
  await page.getByRole('link', { name: 'Inbox 1', exact: true }).waitFor();
  await goTo(page, 'Board');
  await page.getByRole('heading', { name: 'Backlog 111' }).waitFor();
  await scrollTo('Backlog', 'The oldest idea');
  expect(await page.locator('.issue-card').count()).toBeLessThan(50);
  await page.getByRole('searchbox').fill('OLDEST');
  await page.getByRole('heading', { name: 'Backlog 1', exact: true }).waitFor();

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Search' }).fill('the rows');
  await page.getByRole('option').first().filter({ hasText: 'Add the rows' }).waitFor();
  await page.keyboard.press('Enter');
  await page.waitForURL(`**/issues/${id}`);
});

test('every screen shows its state and is accessible, in the light and on a phone in the dark', async () => {
  const receiver = await startHttpReceiver();
  onTestFinished(receiver.stop);
  receiver.answers.set('/hook', (response) => response.writeHead(500).end());
  const sink = { url: `${receiver.url}/hook`, secret_env: 'HOOK_SECRET', max_attempts: 1 };
  const { api, repos, workspace } = await stack.team(
    {
      'ceo.plan': () => ({
        plan: { issues: [{ key: 'a', title: 'Name the port', source: 'api' }] },
      }),
      'backend.execute': ({ write }) => write('port.ts', '// Staging.\nexport const port = 80;\n'),
      'frontend.execute': () => ({
        outcome: 'delegated',
        delegate: [{ to: 'deployer', brief: 'Which host?' }],
      }),
      'deployer.brief': ({ until }) => until('end'),
    },
    { notify: [{ type: 'webhook', kinds: ['approval'], ...sink }] },
  );
  const { chat, children } = await api.plan('Use the right port');
  await api.create('Name the host', '', { source: 'web' });
  await api.atGate(children[0]);
  const screens = {
    inbox: 'Approvals',
    [`issues/${children[0]}`]: 'export',
    [`chats/${chat}`]: '0 of 1 done',
    board: 'Waits for a report from deployer',
    team: 'Release engineer',
    'team/sources': repos.web.path,
    'team/sessions': 'Which host?',
    'team/diary': 'No entry on this day',
    audit: 'Needs approval: owner',
    deliveries: 'Waits for you',
    usage: 'Runs by day',
  };

  const phone = { colorScheme: 'dark', viewport: { width: 375, height: 740 } } as const;
  const pages = await Promise.all([{}, phone].map((look) => stack.visit(api, 'inbox', look)));
  for (const page of pages) {
    for (const [view, text] of Object.entries(screens)) {
      await page.evaluate(`history.pushState(null, '', '/w/${api.workspace}/${view}')`);
      await page.getByRole('main').getByText(text).filter({ visible: true }).first().waitFor();
      await expectAccessible(page);
      expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'), view).toBe(
        true,
      );
    }
  }

  const [page, other] = pages as [Page, Page];
  await page.getByRole('switch', { name: 'Pause new runs' }).click();
  await other.getByText('The team is paused').waitFor();
  receiver.answers.clear();
  await goTo(other, 'Deliveries');
  await button(other, 'Retry').click();
  await other.getByText('No delivery has failed').waitFor();
  workspace.signal('end');
});
