import { Autocomplete } from '@base-ui/react/autocomplete';
import { Dialog } from '@base-ui/react/dialog';
import { IssueService } from '@cadre/contracts';
import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { useCall } from '../api/calls.js';
import { StatusIcon } from '../issue/status.js';
import { useSettled } from '../ui/address.js';
import { Problem } from '../ui/notice.js';
import { useViewer } from './viewer.js';
import { viewsFor } from './views.js';

interface Place {
  path: string;
  label: string;
  icon: ReactNode;
  hint: string;
}

/** Goes to any view, or to an issue by its id or title. */
export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const [text, setText] = useState('');
  const found = useCall(
    IssueService.method.listIssues,
    { text: useSettled(text), light: true, newestFirst: true, pageSize: 8 },
    { placeholderData: keepPreviousData },
  );
  const places: Place[] = [
    ...viewsFor(useViewer())
      .filter(({ label }) => label.toLowerCase().startsWith(text.trim().toLowerCase()))
      .map(({ path, label, icon: Icon }) => ({ path, label, icon: <Icon />, hint: '' })),
    ...(found.data?.issues ?? []).map(({ id, title, status }) => ({
      path: `/issues/${id}`,
      label: title,
      icon: <StatusIcon status={status} />,
      hint: id,
    })),
  ];

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className="dialog palette" aria-label="Search">
          <Autocomplete.Root
            open
            inline
            mode="none"
            autoHighlight="always"
            keepHighlight
            items={places}
            value={text}
            onValueChange={(typed, { reason }) => {
              if (reason === 'input-change') setText(typed);
            }}
          >
            <Autocomplete.Input aria-label="Search" placeholder="Search issues, or go to a view…" />
            <Problem error={found.error} />
            <Autocomplete.List aria-label="Results">
              {(place: Place) => (
                <Autocomplete.Item
                  key={place.path}
                  value={place.path}
                  className="option"
                  onClick={() => {
                    navigate(place.path);
                    onClose();
                  }}
                >
                  {place.icon}
                  <span className="truncate">{place.label}</span>
                  <span className="end mono muted">{place.hint}</span>
                </Autocomplete.Item>
              )}
            </Autocomplete.List>
            {places.length === 0 && <p className="option muted">Nothing has those words.</p>}
          </Autocomplete.Root>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
