import { AccountService } from '@cadre/contracts';
import { call } from '../api/calls.js';
import { signOut } from '../api/sign-in.js';
import { announceProblem } from '../ui/toasts.js';
import { forgetAllUnsent } from '../ui/unsent.js';

/** Ends the session on the server. This browser forgets its token and texts even if that fails. */
export function leave(): void {
  void call(AccountService.method.signOut, {})
    .catch(announceProblem)
    .then(() => {
      forgetAllUnsent();
      signOut();
    });
}
