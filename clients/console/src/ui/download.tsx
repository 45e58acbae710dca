import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { readBlob, WorkspaceName } from '../api/calls.js';
import { Button } from './button.js';
import { announceProblem } from './toasts.js';

interface Props {
  hash: string;
  file: string;
  label: string;
}

/** Saves a blob's exact bytes. */
export function DownloadButton({ hash, file, label }: Props): ReactNode {
  const workspace = use(WorkspaceName);
  const { mutate, isPending } = useMutation({
    mutationFn: () => readBlob(workspace, hash),
    onError: announceProblem,
    onSuccess: (blob) => {
      const href = URL.createObjectURL(blob);
      Object.assign(document.createElement('a'), { href, download: file }).click();
      URL.revokeObjectURL(href);
    },
  });
  return (
    <Button
      look="quiet"
      icon={Download}
      aria-label={label}
      isBusy={isPending}
      onClick={() => mutate()}
    />
  );
}
