import { asUser } from '@cadre/domain';
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react';
import { useViewer } from '../shell/viewer.js';
import { Avatar } from '../ui/actor.js';
import { completions, type Completion, typedMention } from './mentions.js';

function bringIntoView(list: HTMLElement | null): void {
  list?.scrollIntoView({ block: 'nearest' });
}

/** A form's `text`, which completes `@name` as it is typed. */
export function MentionField({ label }: { label: string }): ReactNode {
  const { config } = useViewer();
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const [typed, setTyped] = useState<string>();
  const [active, setActive] = useState(0);
  const options = typed === undefined ? [] : completions(typed, config);

  const follow = ({ value, selectionStart }: HTMLTextAreaElement): void => {
    const next = typedMention(value.slice(0, selectionStart));
    if (next !== typed) setActive(0);
    setTyped(next);
  };
  const pick = ({ name }: Completion): void => {
    const caret = field.current?.selectionStart ?? 0;
    field.current?.setRangeText(`${name} `, caret - (typed?.length ?? 0), caret, 'end');
    field.current?.dispatchEvent(new Event('input', { bubbles: true }));
    setTyped(undefined);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const chosen = options[active];
    if (!chosen || event.ctrlKey || event.metaKey || event.nativeEvent.isComposing) return;
    const actions: Record<string, () => void> = {
      ArrowDown: () => setActive((active + 1) % options.length),
      ArrowUp: () => setActive((active + options.length - 1) % options.length),
      Enter: () => pick(chosen),
      Tab: () => pick(chosen),
      Escape: () => setTyped(undefined),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };

  return (
    <div className="stack tight">
      <textarea
        ref={field}
        className="input"
        name="text"
        required
        aria-label={label}
        placeholder={`${label}. Type @ to bring somebody in.`}
        aria-autocomplete="list"
        aria-controls={options.length > 0 ? listId : undefined}
        aria-activedescendant={options.length > 0 ? `${listId}-${active}` : undefined}
        onChange={({ currentTarget }) => follow(currentTarget)}
        onSelect={({ currentTarget }) => typed !== undefined && follow(currentTarget)}
        onKeyDown={onKeyDown}
        onBlur={() => setTyped(undefined)}
      />
      {options.length > 0 && (
        <ul
          ref={bringIntoView}
          id={listId}
          className="popup mentions"
          role="listbox"
          aria-label="People and members"
        >
          {options.map((option, index) => (
            <li
              key={option.name}
              id={`${listId}-${index}`}
              className="option"
              role="option"
              aria-selected={index === active}
              onMouseDown={(event) => {
                // The field keeps the focus.
                event.preventDefault();
                pick(option);
              }}
            >
              <Avatar actor={option.isPerson ? asUser(option.name) : option.name} />
              {option.name}
              <span className="muted truncate">{option.title}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
