import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { problemText } from '../api/transport.js';
import type { Tone } from './badge.js';
import { Button } from './button.js';

interface NoticeProps {
  tone: Tone;
  icon: LucideIcon;
  role?: 'alert' | 'status';
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, icon: Icon, role, action, children }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon />
      <div className="grow stack tight">{children}</div>
      {action}
    </div>
  );
}

/** Nothing while there is no error. */
export function Problem({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  const action = retry && <Button onClick={() => retry()}>Try again</Button>;
  return (
    <Notice tone="red" icon={CircleAlert} role="alert" action={action}>
      {problemText(error)}
    </Notice>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's data once it is there, which then stays through a lost connection. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <div className="failed">
      <Problem error={query.error} retry={query.refetch} />
    </div>
  );
}
