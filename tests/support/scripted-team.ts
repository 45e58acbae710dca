import { basename, join } from 'node:path';
import type { BriefTask, DelegationFacts } from '@cadre/agents';
import { writeFiles } from '@cadre/testing';
import { TestClient } from './client.js';
import { TestWorkspace } from './workspace.js';

const AGENT = join(import.meta.dirname, '../fixtures/team-agent.mjs');

export interface TeamTools {
  run: DelegationFacts & BriefTask & { request: string; issue: { id: string; title: string } };
  prompt: string;
  exists(path: string): boolean;
  read(path: string): string;
  write(path: string, content: string): void;
  until(signal: string): Promise<void>;
  call(tool: string, input?: object): Promise<string>;
}

/** What each member does in each kind of run, by `MEMBER.KIND`. The functions run in another process. */
export type TeamScript = Record<string, (tools: TeamTools) => unknown>;

const ROLES = { ceo: 'ceo', backend: 'backend', frontend: 'frontend', deployer: 'deployer' };

/** A workspace on a running server, with the sources `api` and `web` and a stock team that follows the script. */
export async function scriptedTeam(
  server: { grpc: string; token: string },
  script: TeamScript,
  settings: object = {},
) {
  const workspace = new TestWorkspace();
  Object.assign(workspace.env, { CADRE_URL: server.grpc, CADRE_TOKEN: server.token });
  const name = basename(workspace.root).toLowerCase();
  const repos = { api: workspace.repository('api'), web: workspace.repository('web') };
  const mounts = [workspace.signals];
  const sources = {
    api: {
      repo: repos.api.path,
      role: 'backend',
      primary: true,
      mounts,
      check: '! grep -r BROKEN --include=*.txt .',
    },
    web: { repo: repos.web.path, role: 'frontend' },
  };
  const runtimes = {
    script: { type: 'command', command: [process.execPath, AGENT, workspace.signals], mounts },
  };
  workspace.configure({ workspace: name, autonomy: 'high', sources, runtimes, ...settings }, ROLES);
  writeFiles(workspace.signals, {
    'team.json': JSON.stringify(script, (_, value) =>
      typeof value === 'function' ? String(value) : value,
    ),
  });
  await workspace.json('apply');
  return { workspace, repos, api: new TestClient(server.grpc, server.token, name) };
}
