import { Dialog } from '@base-ui/react/dialog';
import { useMutation } from '@tanstack/react-query';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { Button } from './button.js';
import { Problem } from './notice.js';
import { useUnsentForm } from './unsent-form.js';

interface Props {
  title: string;
  /** The words on the button that goes ahead. */
  verb: string;
  look?: 'primary' | 'danger';
  /** A further button, set apart from the other two. */
  aside?: ReactNode;
  /** The name under which its fields are kept until they are sent. */
  keptAs?: string;
  /** If it fails, the dialog stays open with the reason and all that was typed. */
  onSubmit: (form: FormData) => unknown;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog(props: Props): ReactNode {
  const { title, verb, look = 'primary', aside, keptAs, onSubmit, onClose, children } = props;
  const popup = useRef<HTMLDivElement>(null);
  const { restore, keep, forget } = useUnsentForm(keptAs);
  const [isChanged, setChanged] = useState(false);
  const submit = useMutation({
    mutationFn: async (data: FormData) => {
      await onSubmit(data);
      forget();
    },
    onSuccess: onClose,
  });
  const firstControl = (): HTMLElement | null | undefined =>
    popup.current?.querySelector<HTMLElement>('input, textarea, [type=submit]');
  // Escape is too easily pressed to throw away what nothing keeps.
  const dismiss = keptAs === undefined && isChanged ? undefined : onClose;

  return (
    <Dialog.Root open onOpenChange={dismiss} disablePointerDismissal>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup ref={popup} className="dialog" initialFocus={firstControl}>
          <form
            ref={restore}
            onInput={({ currentTarget }) => {
              keep(currentTarget);
              setChanged(true);
            }}
            className="stack"
            onKeyDown={submitOnModEnter}
            onSubmit={(event) => {
              event.preventDefault();
              if (!submit.isPending) submit.mutate(new FormData(event.currentTarget));
            }}
          >
            <Dialog.Title>{title}</Dialog.Title>
            {children}
            <Problem error={submit.error} />
            <div className="row dialog-buttons">
              {aside}
              <Button className="end" onClick={onClose}>
                Close
              </Button>
              <Button type="submit" look={look} isBusy={submit.isPending}>
                {verb}
              </Button>
            </div>
          </form>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function submitOnModEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== 'Enter' || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function textOf(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === 'string' ? value.trim() : '';
}
