import { useSyncExternalStore } from 'react';

const KEY = 'cadre.token';

let refusal = '';

export function currentToken(): string {
  return localStorage.getItem(KEY) ?? '';
}

/** Why the last token was given up, if the server refused it. */
function lastRefusal(): string {
  return refusal;
}

export function signIn(token: string): void {
  // Anything else cannot be sent in a header.
  if (/^[\x21-\x7e]+$/.test(token)) keep(token, '');
  else keep('', 'that is not a token');
}

export function signOut(why = ''): void {
  keep('', why);
}

/** A link's token is kept, and leaves the address and the history before anything else runs. */
export function takeTokenFromAddress(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  signIn(token);
}

/** Follows signing in and out, in this tab and in others. */
export function useSignIn(): { token: string; refusal: string } {
  return {
    token: useSyncExternalStore(subscribe, currentToken),
    refusal: useSyncExternalStore(subscribe, lastRefusal),
  };
}

function subscribe(changed: () => void): () => void {
  addEventListener('storage', changed);
  return () => removeEventListener('storage', changed);
}

function keep(token: string, why: string): void {
  refusal = why;
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
  dispatchEvent(new Event('storage'));
}
