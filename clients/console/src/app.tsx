import { AccountService } from '@cadre/contracts';
import { QueryClientProvider } from '@tanstack/react-query';
import { Building2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { newQueryClient, useCall, WorkspaceName } from './api/calls.js';
import { useSignIn } from './api/sign-in.js';
import { leave } from './shell/leave.js';
import { Shell } from './shell/shell.js';
import { SignIn } from './shell/sign-in.js';
import { lastWorkspace } from './shell/viewer.js';
import { Button } from './ui/button.js';
import { Empty, Loaded } from './ui/notice.js';
import { Toasts } from './ui/toasts.js';

export function App(): ReactNode {
  const { token, refusal } = useSignIn();
  return (
    // Nothing that one person was shown outlives their token.
    <FreshCache key={token}>
      {token ? (
        <Switch>
          <Route path="/w/:workspace" nest>
            {({ workspace }) => (
              <WorkspaceName value={workspace}>
                <Shell key={workspace} />
              </WorkspaceName>
            )}
          </Route>
          <Route component={Home} />
        </Switch>
      ) : (
        <SignIn refusal={refusal} />
      )}
      <Toasts />
    </FreshCache>
  );
}

function FreshCache({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(newQueryClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}

/** Goes to the workspace that was last open, or else to the first in use. */
function Home(): ReactNode {
  return (
    <main className="alone">
      <Loaded query={useCall(AccountService.method.listWorkspaces, {})}>
        {({ workspaces, user }) => {
          const ready = workspaces.filter(({ configVersion }) => configVersion > 0);
          const chosen =
            ready.find(({ name }) => name === lastWorkspace()) ??
            ready.find(({ archived }) => !archived) ??
            ready[0];
          if (chosen) return <Redirect to={`/w/${chosen.name}/inbox`} replace />;
          return (
            <Empty
              icon={Building2}
              title={`No workspace for ${user} yet`}
              action={<Button onClick={leave}>Sign out</Button>}
            >
              Ask an admin for a role in one, or set one up with <code>cadre apply</code>.
            </Empty>
          );
        }}
      </Loaded>
    </main>
  );
}
