import { useCallback } from 'react';
import { useUnsent } from './unsent.js';

interface UnsentForm {
  /** Puts back what the fields held. */
  restore: (form: HTMLFormElement | null) => void;
  keep: (form: HTMLFormElement) => void;
  forget: () => void;
}

export function useUnsentForm(name: string | undefined): UnsentForm {
  const unsent = useUnsent(name);
  const restore = useCallback(
    (form: HTMLFormElement | null) => {
      const kept = unsent.read();
      if (!form || kept === undefined) return;
      const values = new URLSearchParams(kept);
      for (const field of form.querySelectorAll<HTMLInputElement>('[name]')) {
        if (field.type === 'checkbox') field.checked = values.has(field.name, field.value);
        else field.value = values.get(field.name) ?? field.value;
      }
    },
    [unsent],
  );
  return {
    restore,
    keep: (form) =>
      unsent.keep(new URLSearchParams([...new FormData(form)] as string[][]).toString()),
    forget: unsent.forget,
  };
}
