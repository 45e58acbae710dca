import axe from 'axe-core';
import { execaSync } from 'execa';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export function launchChromium() {
  return chromium.launch({ executablePath: execaSync('sh', ['-c', 'command -v chromium']).stdout });
}

/**
 * A tab of a new browser profile. Its test fails if the page throws, breaks the content security
 * policy, opens a script's dialog, or asks anything of another origin than those given.
 */
export async function openTab(
  browser: Browser,
  origins: string[],
  options: BrowserContextOptions = {},
) {
  const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`a dialog said ${dialog.message()}`));
  page.on('console', (message) => {
    if (/Content Security Policy|Trusted/i.test(message.text())) faults.push(message.text());
  });
  context.on('request', (request) => {
    if (!origins.includes(new URL(request.url()).origin)) faults.push(`asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Fails on whatever axe finds serious or critical on the page as it stands. */
export async function expectAccessible(page: Page) {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  const violations = await page.evaluate<axe.Result[]>(
    `axe.run({ resultTypes: ['violations'] }).then((results) => results.violations)`,
  );
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect(serious, page.url()).toEqual([]);
}

export function button(page: Page, name: string) {
  return page.getByRole('button', { name, exact: true });
}

/** Presses a button of the open dialog, and waits for the dialog to go. */
export async function confirm(page: Page, name: string) {
  const pressed = page.locator('.dialog').getByRole('button', { name, exact: true });
  await pressed.click();
  await pressed.waitFor({ state: 'detached' });
}

export function goTo(page: Page, view: string) {
  return page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: view }).click();
}
