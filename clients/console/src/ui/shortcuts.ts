import { useEffect, useEffectEvent } from 'react';
import { tinykeys } from 'tinykeys';

const TYPING = 'input:not([type=range]), textarea, select, [role=dialog], [role=menu]';

/** Keys as tinykeys names them. They do nothing while the user types, or is in a dialog or menu. */
export function useShortcuts(bindings: Record<string, (() => void) | undefined>): void {
  const press = useEffectEvent((key: string, event: KeyboardEvent) => {
    const action = bindings[key];
    if (!action || isTyping(event)) return;
    event.preventDefault();
    action();
  });
  const keys = Object.keys(bindings).join('\n');
  useEffect(() => {
    const handlers = keys
      .split('\n')
      .map((key) => [key, (event: KeyboardEvent) => press(key, event)] as const);
    return tinykeys(window, Object.fromEntries(handlers));
  }, [keys]);
}

function isTyping({ target, metaKey, ctrlKey }: KeyboardEvent): boolean {
  return !metaKey && !ctrlKey && target instanceof Element && target.closest(TYPING) !== null;
}
