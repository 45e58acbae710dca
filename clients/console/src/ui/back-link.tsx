import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

/** On a phone, where a list and its open item take turns. */
export function BackLink({ href, label }: { href: string; label: string }): ReactNode {
  return (
    <Link className="button quiet icon narrow-only" href={href} aria-label={label}>
      <ArrowLeft />
    </Link>
  );
}
