/** Asks for one page after another, until the list ends. */
export async function everyPage<Page extends { nextPageToken: string }>(
  ask: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await ask(pages.at(-1)?.nextPageToken ?? ''));
  while (pages.at(-1)?.nextPageToken);
  return pages;
}
