import { type IssueDraft, nameOf, Priority, Tier, valueOf } from '@cadre/contracts';
import { isOrchestrator, LIMITS } from '@cadre/domain';
import type { ReactNode } from 'react';
import { useViewer } from '../shell/viewer.js';
import { Field, textOf } from '../ui/form-dialog.js';
import { labelOf } from '../ui/format.js';

interface Props {
  draft: IssueDraft;
  /** The other issues of its plan that it may wait for. */
  blockers?: readonly IssueDraft[];
}

export function DraftFields({ draft, blockers = [] }: Props): ReactNode {
  const { sources, members } = useViewer().config;
  return (
    <>
      <Field label="Title">
        <input
          className="input"
          name="title"
          required
          autoComplete="off"
          maxLength={LIMITS.title.max}
          defaultValue={draft.title}
        />
      </Field>
      <Field label="Description and acceptance criteria">
        <textarea className="input" name="body" defaultValue={draft.body} />
      </Field>
      <div className="pair">
        <Field label="Source">
          <select className="input" name="source" defaultValue={draft.source}>
            <option value="">Whichever the title points to</option>
            {sources.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <Field label="Assignee">
          <select className="input" name="assignee" defaultValue={draft.assignee}>
            <option value="">The source’s owner</option>
            {members
              .filter((member) => !isOrchestrator(member))
              .map(({ id }) => (
                <option key={id}>{id}</option>
              ))}
          </select>
        </Field>
        <Field label="Priority">
          <select
            className="input"
            name="priority"
            defaultValue={labelOf(Priority, draft.priority || Priority.NORMAL)}
          >
            {[Priority.LOW, Priority.NORMAL, Priority.HIGH].map((priority) => (
              <option key={priority}>{labelOf(Priority, priority)}</option>
            ))}
          </select>
        </Field>
        <Field label="Tier">
          <select
            className="input"
            name="tier"
            defaultValue={nameOf(Tier, draft.tier || Tier.ECONOMY)}
          >
            <option value="economy">Economy: the Forge may try first</option>
            <option value="premium">Premium</option>
          </select>
        </Field>
        <Field label="Write paths, one a line">
          <textarea
            className="input mono"
            name="paths"
            defaultValue={draft.writePaths.join('\n')}
          />
        </Field>
        <Field label="Check, in place of the source’s">
          <textarea className="input mono" name="check" defaultValue={draft.check} />
        </Field>
      </div>
      {blockers.length > 0 && (
        <fieldset className="field">
          <legend>Waits for</legend>
          {blockers.map(({ key, title }) => (
            <label key={key} className="row">
              <input
                type="checkbox"
                name="after"
                value={key}
                defaultChecked={draft.blockedBy.includes(key)}
              />
              <span className="truncate">{title}</span>
            </label>
          ))}
        </fieldset>
      )}
      <label className="row">
        <input type="checkbox" name="backlog" defaultChecked={draft.backlog} />
        Keep it in the backlog until somebody starts it
      </label>
    </>
  );
}

/** The draft with what the fields now say. What they do not show stays as it was. */
export function draftFrom(form: FormData, draft: IssueDraft): IssueDraft {
  return {
    ...draft,
    title: textOf(form, 'title'),
    body: textOf(form, 'body'),
    source: textOf(form, 'source'),
    assignee: textOf(form, 'assignee'),
    priority: valueOf(Priority, textOf(form, 'priority')) ?? Priority.NORMAL,
    tier: valueOf(Tier, textOf(form, 'tier')) ?? Tier.ECONOMY,
    writePaths: textOf(form, 'paths')
      .split(/\s*\n\s*/)
      .filter(Boolean),
    check: textOf(form, 'check'),
    blockedBy: form.getAll('after') as string[],
    backlog: form.has('backlog'),
  };
}
