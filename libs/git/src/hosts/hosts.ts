import type { GitHost, Plain } from '@cadre/contracts';
import { addressOf, Refusal } from '@cadre/domain';
import type { SourceAddress } from '../mirror-port.js';
import { remembered } from '../remembered.js';
import type { HostAccess } from '../remote-url.js';
import { authoritiesIn, isSet, pushVariable, tokenIn } from './credentials.js';
import type { Host, PullRequests } from './host-port.js';

/** One service's connections to hosts. Workspaces with the same entry share one, and so its rate limit. */
export class Hosts {
  private readonly hosts = new Map<string, Promise<Host>>();

  async pullRequests({ repo, host }: SourceAddress, signal: AbortSignal): Promise<PullRequests> {
    const address = addressOf(repo);
    if (!address || !host || !pushVariable(host))
      throw new Refusal('invalid', `no entry under hosts has a credential for ${repo}`);
    return (await this.connect(host)).pullRequests(address.path, signal);
  }

  /** How git gets at a source. Undefined where it uses its own means, as over ssh. */
  accessTo({ repo, host }: SourceAddress): HostAccess | undefined {
    const address = addressOf(repo);
    if (!host || address?.scheme !== 'https') return undefined;
    const { readTokenEnv, caFile } = host;
    const pushEnv = pushVariable(host);
    return {
      unsetVariable: () => ([readTokenEnv, pushEnv].some(isSet) ? '' : readTokenEnv || pushEnv),
      caFile: async () => (caFile && (await authoritiesIn(caFile)) ? caFile : undefined),
      login: async (need) => {
        if (need === 'read' && isSet(readTokenEnv))
          return (await this.connect(host)).loginWith(tokenIn(readTokenEnv));
        // A process that was given no credential may still fetch a public repository.
        if (need === 'read' ? !isSet(pushEnv) : pushEnv === '') return undefined;
        return (await this.connect(host)).login(address.path, need);
      },
    };
  }

  private connect(host: Plain<GitHost>): Promise<Host> {
    return remembered(this.hosts, JSON.stringify(host), async () => {
      const { GitHub } = await import('./github/github.js');
      return new GitHub(host, host.caFile && (await authoritiesIn(host.caFile)));
    });
  }
}
