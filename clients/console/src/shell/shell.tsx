import './shell.css';
import { WorkspaceService } from '@cadre/contracts';
import { mayCall, outlastsArchiving } from '@cadre/domain';
import { Archive, CirclePause, Compass, TriangleAlert, WifiOff } from 'lucide-react';
import { lazy, type ReactNode, Suspense, use, useEffect, useMemo } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { useCall, WorkspaceName } from '../api/calls.js';
import { type Connection, useLiveUpdates } from '../api/streams.js';
import { InboxScreen } from '../inbox/inbox-screen.js';
import { IssueScreen } from '../issue/issue-screen.js';
import { Button } from '../ui/button.js';
import { Empty, Loaded, Loading } from '../ui/notice.js';
import { Sidebar } from './sidebar.js';
import { CurrentViewer, rememberWorkspace, useViewer, type Viewer } from './viewer.js';

const ChatScreen = lazy(() => import('../chat/chat-screen.js'));
const BoardScreen = lazy(() => import('../board/board-screen.js'));
const TeamScreen = lazy(() => import('../team/team-screen.js'));
const AuditScreen = lazy(() => import('../audit/audit-screen.js'));
const UsageScreen = lazy(() => import('../usage/usage-screen.js'));
const DeliveriesScreen = lazy(() => import('../deliveries/deliveries-screen.js'));

/** One workspace: its navigation, and the screen that the address names. */
export function Shell(): ReactNode {
  const name = use(WorkspaceName);
  const connection = useLiveUpdates();
  const query = useCall(WorkspaceService.method.getWorkspace, {}, { follows: 'config' });
  const viewer = useMemo((): Viewer | undefined => {
    if (!query.data?.config) return undefined;
    const { config, role, archived } = query.data;
    return {
      ...query.data,
      config,
      may: (method) => mayCall(role, method) && (!archived || outlastsArchiving(method)),
    };
  }, [query.data]);
  useEffect(() => {
    if (viewer) rememberWorkspace(name);
  }, [viewer, name]);

  if (!viewer)
    return (
      <main className="alone">
        <Loaded query={query}>{() => null}</Loaded>
        {query.error && (
          <Link className="link" href="~/">
            Go to my workspaces
          </Link>
        )}
      </main>
    );
  return (
    <CurrentViewer value={viewer}>
      <div className="shell">
        <button className="button skip" onClick={() => document.querySelector('main')?.focus()}>
          Skip to content
        </button>
        <Sidebar connection={connection} />
        <main className="pane" tabIndex={-1}>
          <Banner connection={connection} />
          <Screens />
        </main>
      </div>
    </CurrentViewer>
  );
}

function Screens(): ReactNode {
  const [path] = useLocation();
  return (
    <ErrorBoundary FallbackComponent={Broken} resetKeys={[path]}>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/inbox/:id?">{({ id }) => <InboxScreen id={id} />}</Route>
          <Route path="/issues/:id">{({ id }) => <IssueScreen key={id} id={id} />}</Route>
          <Route path="/chats/:id?">{({ id }) => <ChatScreen id={id} />}</Route>
          <Route path="/board" component={BoardScreen} />
          <Route path="/team/:tab?">{({ tab }) => <TeamScreen tab={tab} />}</Route>
          <Route path="/audit" component={AuditScreen} />
          <Route path="/usage" component={UsageScreen} />
          <Route path="/deliveries" component={DeliveriesScreen} />
          <Route path="/">
            <Redirect to="/inbox" replace />
          </Route>
          <Route>
            <Empty icon={Compass} title="There is no such page">
              The link may be cut short. Pick a view, or search for an issue.
            </Empty>
          </Route>
        </Switch>
      </Suspense>
    </ErrorBoundary>
  );
}

function Banner({ connection }: { connection: Connection }): ReactNode {
  const { paused, archived } = useViewer();
  return (
    <div role="status">
      {connection === 'lost' && (
        <p className="banner row" data-tone="red">
          <WifiOff /> The connection is lost, so this may be out of date. Reconnecting…
        </p>
      )}
      {archived && (
        <p className="banner row" data-tone="grey">
          <Archive /> This workspace is archived, and can only be read.
        </p>
      )}
      {paused && !archived && (
        <p className="banner row" data-tone="amber">
          <CirclePause /> The team is paused: no new run starts.
          <Link className="link" href="/usage">
            See usage
          </Link>
        </p>
      )}
    </div>
  );
}

function Broken({ error }: { error: unknown }): ReactNode {
  return (
    <Empty
      icon={TriangleAlert}
      title="This view could not be shown"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {String(error)}
    </Empty>
  );
}
