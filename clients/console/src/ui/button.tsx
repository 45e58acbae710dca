import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'button'> {
  look?: 'plain' | 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** The key that does the same. */
  shortcut?: string;
  isBusy?: boolean;
}

export function Button(props: Props): ReactNode {
  const { look = 'plain', icon: Icon, shortcut, isBusy, children, className = '', ...rest } = props;
  return (
    <button
      type="button"
      title={rest['aria-label']}
      aria-keyshortcuts={shortcut}
      {...rest}
      className={`button ${look} ${children ? '' : 'icon'} ${className}`}
      disabled={isBusy || rest.disabled}
    >
      {isBusy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
      {shortcut && <kbd aria-hidden>{shortcut.toUpperCase()}</kbd>}
    </button>
  );
}
