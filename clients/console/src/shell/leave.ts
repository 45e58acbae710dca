import { AccountService } from '@cadre/contracts';
import { call } from '../api/calls.js';
import { signOut } from '../api/sign-in.js';
import { announceProblem } from '../ui/toasts.js';

/** Ends the session on the server. This browser forgets its token even if that fails. */
export function leave(): void {
  void call(AccountService.method.signOut, {})
    .catch(announceProblem)
    .then(() => signOut());
}
