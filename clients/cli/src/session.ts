import { existsSync, readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import type { Workspace } from '@cadre/config';
import { canonicalUser } from '@cadre/domain';
import type { Api } from './api/api.js';
import { findServer, findTarget } from './api/server-address.js';
import { asBadConfig, EXIT, type ExitStatus } from './exit-status.js';
import { StateFolder } from './state-folder.js';
import type { Terminal } from './terminal/terminal.js';

export interface GlobalOptions {
  dir?: string;
  workspace?: string;
  json?: boolean;
  idempotencyKey?: string;
}

/** What every command works with: a folder, a terminal, and a way to the server. */
export class Session {
  exitStatus: ExitStatus = EXIT.ok;

  constructor(
    readonly options: GlobalOptions,
    readonly terminal: Terminal,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  get dir(): string {
    return resolve(this.options.dir ?? '');
  }

  get state(): StateFolder {
    return new StateFolder(this.dir);
  }

  async api(workspace?: string): Promise<Api> {
    const target = (): ReturnType<typeof findTarget> => findTarget(this.state, this.env);
    await target();
    // The network's modules take longer to load than all the rest, and help needs none of them.
    const { Api } = await import('./api/api.js');
    const { idempotencyKey } = this.options;
    return new Api({ target, idempotencyKey, workspace: workspace ?? (await this.workspace()) });
  }

  get hasConfig(): boolean {
    return (
      existsSync(this.dir) && readdirSync(this.dir).some((name) => /^cadre\.ya?ml$/i.test(name))
    );
  }

  /** The folder's config and team, under the workspace name that this command is for. */
  async folder(): Promise<Workspace> {
    const { loadWorkspaceFolder } = await import('@cadre/config');
    const { name, config } = await loadWorkspaceFolder(this.dir).catch(asBadConfig);
    return { name: this.namedWorkspace ?? name, config };
  }

  /** The person at this machine, as `init` and `up` name them. */
  get localUser(): string {
    return canonicalUser(this.env.CADRE_USER || userInfo().username.replace(/[\s:]+/g, '-'));
  }

  get namedWorkspace(): string | undefined {
    return this.options.workspace || this.env.CADRE_WORKSPACE || undefined;
  }

  private async workspace(): Promise<string> {
    const known = this.namedWorkspace ?? (await this.state.server())?.workspace;
    if (known) return known;
    if (this.hasConfig) return (await this.folder()).name;
    return (await findServer(this.state, this.env)).login?.workspace ?? '';
  }
}
