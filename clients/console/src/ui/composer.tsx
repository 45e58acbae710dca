import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from './button.js';
import { submitOnModEnter } from './form-dialog.js';
import { Problem } from './notice.js';
import { useUnsentForm } from './unsent-form.js';

interface Props {
  verb: string;
  hint: string;
  /** The name under which its text is kept until it is sent. */
  keptAs: string;
  send: (text: string) => Promise<unknown>;
  /** The field, named `text`. It is cleared only once the server has the text. */
  children: ReactNode;
}

export function Composer({ verb, hint, keptAs, send, children }: Props): ReactNode {
  const { restore, keep } = useUnsentForm(keptAs);
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const field = form.elements.namedItem('text') as HTMLTextAreaElement;
      const sent = field.value;
      await send(sent.trim());
      // What was typed meanwhile stays.
      if (field.value.startsWith(sent)) field.value = field.value.slice(sent.length).trimStart();
      keep(form);
    },
  });
  return (
    <form
      ref={restore}
      className="stack"
      onInput={({ currentTarget }) => keep(currentTarget)}
      onKeyDown={submitOnModEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(event.currentTarget);
      }}
    >
      {children}
      <Problem error={error} />
      <div className="row">
        <span className="small muted wide-only">{hint}</span>
        <Button type="submit" look="primary" className="end" isBusy={isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
