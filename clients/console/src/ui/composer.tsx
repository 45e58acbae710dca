import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from './button.js';
import { submitOnModEnter, textOf } from './form-dialog.js';
import { Problem } from './notice.js';

interface Props {
  verb: string;
  hint: string;
  send: (text: string) => Promise<unknown>;
  /** The field, named `text`. It is cleared only once the server has the text. */
  children: ReactNode;
}

export function Composer({ verb, hint, send, children }: Props): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      await send(textOf(new FormData(form), 'text'));
      form.reset();
    },
  });
  return (
    <form
      className="stack"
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
