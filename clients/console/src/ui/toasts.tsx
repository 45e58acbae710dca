import { Toast } from '@base-ui/react/toast';
import { CircleAlert, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { problemText } from '../api/transport.js';

const manager = Toast.createToastManager();

export function announce(description: string): void {
  manager.add({ description, type: 'green', timeout: 4_000 });
}

export function announceProblem(error: unknown): void {
  manager.add({ description: problemText(error), type: 'red', timeout: 10_000 });
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport className="toasts">
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root
      key={toast.id}
      toast={toast}
      className="popup row"
      data-tone={toast.type}
      aria-label={toast.type === 'red' ? 'Problem' : 'Done'}
    >
      {toast.type === 'red' ? <CircleAlert className="toned" /> : <CircleCheck className="toned" />}
      <Toast.Description />
    </Toast.Root>
  ));
}
