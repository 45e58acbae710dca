import { hash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Refusal } from '@cadre/domain';
import { DRAFT_NAME } from './folder-files.js';
import { FolderUpstream } from './folder-upstream.js';
import { requireVersion, runGit, textOf } from './git-process.js';
import { Hosts } from './hosts/hosts.js';
import { locate, type RepositoryLocation } from './location.js';
import type { Mirror, SourceAddress } from './mirror-port.js';
import { type ObjectFormat, ObjectStore } from './object-store.js';
import { remembered } from './remembered.js';
import { RepositoryUpstream } from './repository-upstream.js';
import { SideBranch } from './side-branch.js';
import { SourceMirror } from './source-mirror.js';
import { findBranch } from './target-branch.js';

const FOLDER_BRANCH = 'main';

const NEVER_SOURCE = ['.cadre'];

/** A plain folder often has no `.gitignore` to keep these out. */
const NOT_SOURCE_IN_FOLDERS = [
  ...NEVER_SOURCE,
  DRAFT_NAME,
  ...['node_modules', 'bower_components/', '.venv/', 'venv/', '__pycache__/', '.pytest_cache/'],
  ...['.tox/', '.gradle/', '.terraform/', '.dart_tool/', 'Pods/', '/vendor/bundle/', '/target/'],
  ...['.hg/', '.svn/', '.DS_Store', '.env', '.env.local'],
];

/**
 * A run can read its whole store. Under another ssh account or port, the same path may be another
 * repository, and another workspace's, so only these forms of one identity share a store.
 */
const USUAL_URL = /^(https:\/\/|git@|ssh:\/\/git@[^:/]+\/)/;

interface Connected {
  readonly mirror: Mirror;
  readonly store: ObjectStore;
  readonly remote?: RepositoryLocation;
}

/** One service's mirrors, in a folder that no other process uses. */
export class Mirrors {
  readonly hosts = new Hosts();
  private readonly sources = new Map<string, Promise<Connected>>();
  private readonly stores = new Map<string, Promise<ObjectStore>>();

  constructor(private readonly dir: string) {}

  async open(source: SourceAddress): Promise<Mirror> {
    return (await this.connect(source)).mirror;
  }

  /** Another branch of the source, which can be given the commits of its mirror. */
  async sideBranch(source: SourceAddress, name: string): Promise<SideBranch> {
    const { store, remote } = await this.connect(source);
    if (!remote) throw new Refusal('invalid', `${source.repo} is a plain folder with no branches`);
    return new SideBranch(store, remote, name);
  }

  private connect(source: SourceAddress): Promise<Connected> {
    const { repo, branch, host } = source;
    return remembered(this.sources, JSON.stringify([repo, branch, host]), async () => {
      requireVersion(textOf(await runGit(['--version'], { cwd: '/' })));
      const location = await locate(repo);
      return location.kind === 'folder'
        ? this.openFolder(location.path, branch)
        : this.openRepository({ ...location, access: this.hosts.accessTo(source) }, branch);
    });
  }

  private async openFolder(path: string, branch: string): Promise<Connected> {
    if (branch !== '' && branch !== FOLDER_BRANCH) {
      throw new Refusal('invalid', `${path} is a plain folder with no branches: remove branch`);
    }
    const store = await this.store(`folder ${path}`, 'sha1', NOT_SOURCE_IN_FOLDERS);
    const mirror = new SourceMirror(path, FOLDER_BRANCH, store, new FolderUpstream(store, path));
    await mirror.tip();
    return { mirror, store };
  }

  private async openRepository(location: RepositoryLocation, named: string): Promise<Connected> {
    const { branch, format } = await findBranch(location, named);
    const isCertain = location.kind === 'local' || USUAL_URL.test(location.url);
    const name = isCertain ? location.identity : location.url;
    const store = await this.store(`${format} ${branch} ${name}`, format, NEVER_SOURCE);
    const upstream = new RepositoryUpstream(store, location, branch);
    const mirror = new SourceMirror(location.identity, branch, store, upstream);
    await refuseFilteredFiles(store, await mirror.tip(), location.url);
    return { mirror, store, remote: location };
  }

  private store(key: string, format: ObjectFormat, excludes: string[]): Promise<ObjectStore> {
    const name = hash('sha256', key).slice(0, 20);
    const dir = join(resolve(this.dir), `${name}.git`);
    return remembered(this.stores, key, () => ObjectStore.open(dir, format, excludes.join('\n')));
  }
}

/** Cadre runs no filters, so it would commit large files whole and encrypted ones in the clear. */
async function refuseFilteredFiles(store: ObjectStore, tip: string, url: string): Promise<void> {
  const pattern = '^[^#]*[[:space:]]filter=(lfs|git-crypt|crypt)';
  const args = ['grep', '-h', '-E', pattern, tip, '--', ':(glob)**/.gitattributes'];
  const rules = textOf(await store.git(args, { accept: [1] }));
  if (rules === '') return;
  const tool = rules.includes('filter=lfs') ? 'Git LFS' : 'an encrypting filter';
  throw new Refusal(
    'invalid',
    `${url} keeps files with ${tool}, which Cadre does not support: use a repository or branch without it`,
  );
}
