import { Menu as Base } from '@base-ui/react/menu';
import type { LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

interface MenuItem {
  label: string;
  icon: LucideIcon;
  onPick: () => void;
}

interface Props {
  trigger: ReactElement;
  align?: 'start' | 'end';
  items: readonly MenuItem[];
}

export function Menu({ trigger, align = 'end', items }: Props): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner align={align} sideOffset={4}>
          <Base.Popup className="popup">
            {items.map(({ label, icon: Icon, onPick }) => (
              <Base.Item key={label} className="option" onClick={onPick}>
                <Icon className="muted" />
                {label}
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
