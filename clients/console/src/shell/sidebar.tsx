import { AccessRole, AccountService } from '@cadre/contracts';
import { asUser } from '@cadre/domain';
import {
  Archive,
  Building2,
  Check,
  ChevronsUpDown,
  Keyboard,
  LogOut,
  Monitor,
  Moon,
  Search,
  Sun,
} from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useCall, WorkspaceName } from '../api/calls.js';
import type { Connection } from '../api/streams.js';
import { useInbox } from '../inbox/inbox.js';
import { Avatar } from '../ui/actor.js';
import { capitalised, labelOf, numberText } from '../ui/format.js';
import { Menu } from '../ui/menu.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { leave } from './leave.js';
import { Palette } from './palette.js';
import { ShortcutList } from './shortcut-list.js';
import { chooseTheme } from './theme.js';
import { useViewer } from './viewer.js';
import { viewsFor } from './views.js';

const CONNECTION_TONES = { connecting: 'grey', live: 'green', lost: 'red' };

export function Sidebar({ connection }: { connection: Connection }): ReactNode {
  const viewer = useViewer();
  const [here, navigate] = useLocation();
  const [dialog, setDialog] = useState<'palette' | 'shortcuts'>();
  const inbox = useInbox().data;
  const views = viewsFor(viewer);
  const close = (): void => setDialog(undefined);
  useShortcuts({
    '$mod+k': () => setDialog('palette'),
    '/': () => setDialog('palette'),
    'Shift+?': () => setDialog('shortcuts'),
    ...Object.fromEntries(views.map(({ key, path }) => [`g ${key}`, () => navigate(path)])),
  });

  return (
    <header className="sidebar">
      <WorkspaceSwitcher />
      <button className="side-item" aria-label="Search" onClick={() => setDialog('palette')}>
        <Search />
        <span className="wide-only">Search</span>
        <kbd className="end" aria-hidden>
          /
        </kbd>
      </button>
      <nav aria-label="Views">
        {views.map(({ path, label, icon: Icon }) => (
          <Link
            key={path}
            href={path}
            className="side-item"
            aria-current={here.startsWith(path) ? 'page' : undefined}
          >
            <Icon />
            {label}
            {path === '/inbox' && inbox && inbox.issues.length > 0 && (
              <span className="tally">{numberText(inbox.issues.length)}</span>
            )}
          </Link>
        ))}
      </nav>
      <p className="connection row small muted wide-only" data-tone={CONNECTION_TONES[connection]}>
        {connection === 'lost' ? 'Reconnecting' : capitalised(connection)}
      </p>
      <Menu
        align="start"
        trigger={
          <button className="side-item">
            <span className="unseen">Account of</span>
            <Avatar actor={asUser(viewer.user)} />
            <span className="truncate wide-only">{viewer.user}</span>
            <span className="end small muted wide-only">{labelOf(AccessRole, viewer.role)}</span>
          </button>
        }
        items={[
          { label: 'Light theme', icon: Sun, onPick: () => chooseTheme('light') },
          { label: 'Dark theme', icon: Moon, onPick: () => chooseTheme('dark') },
          { label: 'System theme', icon: Monitor, onPick: () => chooseTheme('system') },
          { label: 'Keyboard shortcuts', icon: Keyboard, onPick: () => setDialog('shortcuts') },
          { label: 'Sign out', icon: LogOut, onPick: leave },
        ]}
      />
      {dialog === 'palette' && <Palette onClose={close} />}
      {dialog === 'shortcuts' && <ShortcutList onClose={close} />}
    </header>
  );
}

function WorkspaceSwitcher(): ReactNode {
  const current = use(WorkspaceName);
  const [, navigate] = useLocation();
  const { data } = useCall(AccountService.method.listWorkspaces, {}, { follows: 'config' });
  const workspaces = data?.workspaces.filter(({ configVersion }) => configVersion > 0) ?? [];
  return (
    <Menu
      align="start"
      trigger={
        <button className="side-item workspace" aria-label={`Workspace ${current}`}>
          <img src="/icon.svg" alt="" width={22} height={22} />
          <span className="truncate">{current}</span>
          <ChevronsUpDown className="muted" />
        </button>
      }
      items={workspaces.map(({ name, archived }) => ({
        label: name,
        icon: name === current ? Check : archived ? Archive : Building2,
        onPick: () => navigate(`~/w/${name}/inbox`),
      }))}
    />
  );
}
