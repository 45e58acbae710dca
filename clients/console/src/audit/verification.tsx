import { AuditService, type Verification } from '@cadre/contracts';
import { ShieldCheck, ShieldX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';
import { Button } from '../ui/button.js';
import { count, numberText } from '../ui/format.js';
import { Notice, Problem } from '../ui/notice.js';

/** The button that verifies the log, and what it found. They stand in different places. */
export function useVerification(): { button: ReactNode; result: ReactNode } {
  const { mutate, data, error, isPending } = useCommand(AuditService.method.verify);
  return {
    button: useViewer().may('verify') && (
      <Button className="end" icon={ShieldCheck} isBusy={isPending} onClick={() => mutate({})}>
        Verify the log
      </Button>
    ),
    result: (data ?? error) && (
      <div className="verdict">
        <Problem error={error} />
        {data?.verification && <Finding verification={data.verification} />}
      </div>
    ),
  };
}

function Finding({ verification }: { verification: Verification }): ReactNode {
  const { problem, record, position, records, checkpoints, uncovered } = verification;
  if (problem)
    return (
      <Notice tone="red" icon={ShieldX} role="alert">
        <p>
          <span className="strong">The log is not sound.</span>{' '}
          {record > 0 && `Record ${numberText(record)}, at position ${numberText(position)}: `}
          {problem}.
        </p>
      </Notice>
    );
  return (
    <Notice tone="green" icon={ShieldCheck} role="status">
      <p>
        <span className="strong">The log is sound.</span> {count(records, 'record')} and{' '}
        {count(checkpoints, 'signed checkpoint')} were checked.{' '}
        {uncovered > 0 && `No checkpoint covers the last ${count(uncovered, 'record')} yet.`}
      </p>
    </Notice>
  );
}
