import { create, fromJsonString, toJsonString } from '@bufbuild/protobuf';
import {
  ChatService,
  type IssueDraft,
  IssueDraftSchema,
  type Plan,
  PlanSchema,
} from '@cadre/contracts';
import { Check, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommand } from '../api/calls.js';
import { DraftFields, draftFrom } from '../issue/draft-fields.js';
import { Button } from '../ui/button.js';
import { Field, FormDialog, textOf } from '../ui/form-dialog.js';
import { Problem } from '../ui/notice.js';
import { useUnsent } from '../ui/unsent.js';
import { freshKey, possibleBlockers, withDraft, withoutDraft } from './plan-edits.js';
import { DraftNode, PlanGraph } from './plan-graph.js';

/** A plan that awaits approval. Edits stay in the browser until it is accepted. */
export function PlanEditor({ plan }: { plan: Plan }): ReactNode {
  const accept = useCommand(ChatService.method.acceptPlan);
  const refuse = useCommand(ChatService.method.refusePlan);
  const [edited, setEdited] = useEdits(plan.id);
  const [open, setOpen] = useState<IssueDraft>();
  const [isRefusing, setRefusing] = useState(false);
  const drafts = edited ?? plan.issues;
  const close = (): void => setOpen(undefined);

  return (
    <>
      <PlanGraph nodes={drafts.map((draft) => ({ id: draft.key, after: draft.blockedBy, draft }))}>
        {({ draft }) => (
          <button className="plan-node" onClick={() => setOpen(draft)}>
            <DraftNode draft={draft} icon={<Pencil />} />
          </button>
        )}
      </PlanGraph>
      <div className="stack plan-foot">
        <Problem error={accept.error} />
        <div className="row wrap">
          <Button
            look="quiet"
            icon={Plus}
            onClick={() => setOpen(create(IssueDraftSchema, { key: freshKey(drafts) }))}
          >
            Add an issue
          </Button>
          {edited && (
            <Button look="quiet" onClick={() => setEdited(undefined)}>
              Discard edits
            </Button>
          )}
          <Button className="end" onClick={() => setRefusing(true)}>
            Refuse
          </Button>
          <Button
            look="primary"
            icon={Check}
            isBusy={accept.isPending}
            onClick={() => accept.mutate({ id: plan.id, issues: edited })}
          >
            {edited ? 'Accept with edits' : 'Accept plan'}
          </Button>
        </div>
      </div>
      {open && (
        <FormDialog
          title={drafts.includes(open) ? 'Edit the issue' : 'Add an issue'}
          verb="Keep"
          onSubmit={(form) => setEdited(withDraft(drafts, draftFrom(form, open)))}
          onClose={close}
          aside={
            drafts.length > 1 &&
            drafts.includes(open) && (
              <Button
                look="quiet"
                icon={Trash2}
                onClick={() => {
                  setEdited(withoutDraft(drafts, open.key));
                  close();
                }}
              >
                Remove
              </Button>
            )
          }
        >
          <DraftFields draft={open} blockers={possibleBlockers(drafts, open.key)} />
        </FormDialog>
      )}
      {isRefusing && (
        <FormDialog
          title="Refuse this plan"
          verb="Refuse"
          keptAs={`Refuse ${plan.id}`}
          look="danger"
          onSubmit={(form) => refuse.mutateAsync({ id: plan.id, reason: textOf(form, 'reason') })}
          onClose={() => setRefusing(false)}
        >
          <Field label="Why? The orchestrator reads it with your next request.">
            <textarea className="input" name="reason" />
          </Field>
        </FormDialog>
      )}
    </>
  );
}

type Edits = IssueDraft[] | undefined;

function useEdits(id: string): [Edits, (edits: Edits) => void] {
  const unsent = useUnsent(`Edit ${id}`);
  const [edits, setEdits] = useState(() => {
    const kept = unsent.read();
    return kept === undefined ? undefined : fromJsonString(PlanSchema, kept).issues;
  });
  const change = (issues: Edits): void => {
    setEdits(issues);
    if (issues) unsent.keep(toJsonString(PlanSchema, create(PlanSchema, { issues })));
    else unsent.forget();
  };
  return [edits, change];
}
