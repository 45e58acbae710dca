import { Dialog } from '@base-ui/react/dialog';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.js';
import { useViewer } from './viewer.js';
import { viewsFor } from './views.js';

const SHORTCUTS = [
  ['Search', '/'],
  ['Next or previous in the inbox', 'J K'],
  ['Approve', 'A'],
  ['Reject', 'R'],
  ['New issue, on the board', 'N'],
  ['Send what you typed', 'Ctrl Enter'],
];

export function ShortcutList({ onClose }: { onClose: () => void }): ReactNode {
  const views = viewsFor(useViewer()).map(({ label, key }) => [
    `Go to ${label}`,
    `G ${key.toUpperCase()}`,
  ]);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className="dialog stack">
          <Dialog.Title>Keyboard shortcuts</Dialog.Title>
          <dl className="stack">
            {[...SHORTCUTS, ...views].map(([what, keys = '']) => (
              <div key={what} className="row">
                <dt>{what}</dt>
                <dd className="end row tight">
                  {keys.split(' ').map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
          <Button className="end" onClick={onClose}>
            Close
          </Button>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
