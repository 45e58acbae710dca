import { startOidcProvider } from '@cadre/testing';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, vi } from 'vitest';
import { scriptedTeam, type TeamScript } from '../support/scripted-team.js';
import { TestWorkspace, type Server } from '../support/workspace.js';
import { launchChromium, openTab } from './browser.js';

/** One `cadre up`, one identity provider and one Chromium. Each test has a workspace of its own. */
export function consoleStack() {
  vi.setConfig({ testTimeout: 300_000 });
  const host = new TestWorkspace();
  const folders = [host];
  const stack = {
    host,
    server: undefined as unknown as Server,
    browser: undefined as unknown as Browser,
    provider: undefined as unknown as Awaited<ReturnType<typeof startOidcProvider>>,

    /** A team that follows the script, whose one approver is the user `owner`. */
    async team(script: TeamScript, settings: object = {}) {
      const team = await scriptedTeam(stack.server, script, { approvers: ['owner'], ...settings });
      folders.push(team.workspace);
      return team;
    },

    /** Opens a view of a workspace, through a link that signs that client's user in. */
    async visit(
      { workspace, token }: { workspace: string; token: string },
      view: string,
      { through, ...options }: BrowserContextOptions & { through?: string } = {},
    ): Promise<Page> {
      const url = through ?? stack.server.url;
      const page = await openTab(stack.browser, [url], options);
      await page.goto(`${url}/w/${workspace}/${view}#token=${token}`);
      return page;
    },
  };

  beforeAll(async () => {
    stack.provider = await startOidcProvider();
    Object.assign(host.env, stack.provider.variables, { HOOK_SECRET });
    host.configure({ sources: { app: { repo: host.repository('app').path } } });
    [stack.server, stack.browser] = await Promise.all([host.up(), launchChromium()]);
  });

  afterAll(async () => {
    await Promise.all([stack.browser.close(), stack.server.stop(), stack.provider.stop()]);
    for (const folder of folders) folder.remove();
  });

  return stack;
}

const HOOK_SECRET = `whsec_${Buffer.alloc(32, 1).toString('base64')}`;
