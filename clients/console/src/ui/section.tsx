import { ChevronRight, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { Button } from './button.js';
import { announce, announceProblem } from './toasts.js';

interface SectionProps {
  title: string;
  /** What stands beside the title. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, aside, children }: SectionProps): ReactNode {
  return (
    <section className="stack" aria-label={title}>
      <div className="row wrap">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

interface DisclosureProps {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** Its content is neither drawn nor fetched until it is opened. */
export function Disclosure({ summary, startsOpen = false, children }: DisclosureProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      className="card disclosure"
      open={isOpen}
      onToggle={(event) => {
        if (event.target === event.currentTarget) setOpen(event.currentTarget.open);
      }}
    >
      <summary>
        <span className="row wrap grow">{summary}</span>
        <ChevronRight />
      </summary>
      {isOpen && children}
    </details>
  );
}

interface TabsProps {
  label: string;
  current: string;
  tabs: readonly { id: string; href: string; label: ReactNode }[];
}

export function Tabs({ label, current, tabs }: TabsProps): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ id, href, label: text }) => (
        <Link key={id} href={href} replace aria-current={id === current ? 'page' : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}

/** For what only the command line can do, since it changes the workspace's files. */
export function CommandLine({ command }: { command: string }): ReactNode {
  const copy = (): void =>
    void navigator.clipboard.writeText(command).then(() => announce('Copied.'), announceProblem);
  return (
    <span className="row tight">
      <code>{command}</code>
      {isSecureContext && (
        <Button look="quiet" icon={Copy} aria-label={`Copy ${command}`} onClick={copy} />
      )}
    </span>
  );
}
