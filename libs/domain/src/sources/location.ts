const HOST = /^[a-z+]+:\/\/[^/]*|^[^/]+:/i;
const HOME = /^\/(?:(?:home|Users)\/[^/]+|root)(?=\/)/;

/** A repository's own name and the folder that holds it. Hosts and home folders say nothing of it. */
export function locationOf(repo: string): { readonly own: string; readonly parent: string } {
  const names = repo
    .replace(HOST, '')
    .replace(HOME, '')
    .split('/')
    .map((name) => name.replace(/\.git$/, ''))
    .filter(Boolean);
  return { own: names.at(-1) ?? '', parent: names.at(-2) ?? '' };
}
