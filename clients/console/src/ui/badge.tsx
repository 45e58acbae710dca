import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'grey' | 'green' | 'amber' | 'red' | 'blue' | 'violet' | 'accent';

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Badge({ tone = 'grey', icon: Icon, children }: Props): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon />}
      <span className="truncate">{children}</span>
    </span>
  );
}
