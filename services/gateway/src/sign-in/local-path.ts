import { Refusal } from '@cadre/domain';

const HERE = 'http://cadre.invalid';
const LONGEST = 2_000;

/**
 * Where a browser may be sent with its token: a page of this server, as a browser would read it.
 * A redirect carries the fragment along, so the routes that lead to the provider do not count.
 */
export function localPath(next: string): string {
  const url = next.startsWith('/') && URL.canParse(next, HERE) ? new URL(next, HERE) : undefined;
  const path = url?.origin === HERE ? url.pathname + url.search : '';
  if (!/^\/(?!\/|auth\/)/.test(path) || path.length > LONGEST)
    throw new Refusal('invalid', 'next must be the path of a page on this server, such as /');
  return path;
}
