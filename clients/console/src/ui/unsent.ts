import { use, useMemo } from 'react';
import { WorkspaceName } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';

/** What a person has written and not sent. It lasts as long as the tab, or until they sign out. */
export interface Unsent {
  read: () => string | undefined;
  keep: (text: string) => void;
  forget: () => void;
}

/** With no name, nothing is kept. */
export function useUnsent(name: string | undefined): Unsent {
  const { user } = useViewer();
  const workspace = use(WorkspaceName);
  return useMemo(() => {
    const key = JSON.stringify([user, workspace, name]);
    return {
      read: () => sessionStorage.getItem(key) ?? undefined,
      keep(text) {
        if (name !== undefined) sessionStorage.setItem(key, text);
      },
      forget: () => sessionStorage.removeItem(key),
    };
  }, [user, workspace, name]);
}

export function forgetAllUnsent(): void {
  sessionStorage.clear();
}
