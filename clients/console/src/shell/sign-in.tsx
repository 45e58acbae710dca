import { AccountService } from '@cadre/contracts';
import type { ReactNode } from 'react';
import { useCall } from '../api/calls.js';
import { signIn } from '../api/sign-in.js';
import { Button } from '../ui/button.js';
import { Field, textOf } from '../ui/form-dialog.js';
import { Loaded, Problem } from '../ui/notice.js';

export function SignIn({ refusal }: { refusal: string }): ReactNode {
  const ways = useCall(AccountService.method.getSignIn, {});
  const next = new URLSearchParams({ next: location.pathname + location.search });
  return (
    <main className="alone">
      <title>Sign in · Cadre</title>
      <div className="card sign-in stack">
        <img src="/icon.svg" alt="" width={36} height={36} />
        <h1>Sign in to Cadre</h1>
        <Problem error={refusal} />
        <Loaded query={ways}>
          {({ oidc }) => (
            <>
              {oidc ? (
                <a className="button primary" href={`/auth/login?${next.toString()}`}>
                  Continue with single sign-on
                </a>
              ) : (
                <p className="muted">
                  Run <code>cadre console</code> in your workspace folder and open the link that it
                  prints, or paste a token.
                </p>
              )}
              <form className="stack" action={(form) => signIn(textOf(form, 'token'))}>
                <Field label="Token">
                  <input className="input" name="token" type="password" required />
                </Field>
                <Button type="submit" look={oidc ? 'plain' : 'primary'}>
                  Sign in
                </Button>
              </form>
            </>
          )}
        </Loaded>
      </div>
    </main>
  );
}
