import type { Config } from '@cadre/contracts';
import type { Caller, MethodName } from '@cadre/domain';
import { createContext, use } from 'react';

/** Who is looking, and at which workspace. */
export interface Viewer extends Caller {
  readonly config: Config;
  readonly paused: boolean;
  readonly archived: boolean;
  /** Whether to offer what calls this method. The server decides in the end. */
  readonly may: (method: MethodName) => boolean;
}

export const CurrentViewer = createContext<Viewer | undefined>(undefined);

export function useViewer(): Viewer {
  return use(CurrentViewer) as Viewer;
}

const KEY = 'cadre.workspace';

export function lastWorkspace(): string | null {
  return localStorage.getItem(KEY);
}

export function rememberWorkspace(name: string): void {
  localStorage.setItem(KEY, name);
}
