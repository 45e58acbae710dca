import { Refusal } from '@cadre/domain';
import { complaint } from './git-process.js';
import type { ImportedChange } from './mirror-port.js';
import type { ObjectStore } from './object-store.js';

/** A git bundle that holds one change as one commit. */
export interface Bundle {
  readonly commit: string;
  /** The commit that the reader must have. Undefined when the bundle brings its own base. */
  readonly requires: string | undefined;
  readonly pack: Uint8Array;
}

const HEADER =
  /^# v3 git bundle\n@object-format=\w+\n(?:-(\w+) base\n)?(\w+) refs\/heads\/change\n\n/;

/** `git bundle create` would need a ref for each change, and three more processes. */
export function encodeBundle(store: ObjectStore, { commit, requires, pack }: Bundle): Uint8Array {
  const header = [
    '# v3 git bundle',
    `@object-format=${store.format}`,
    ...(requires ? [`-${requires} base`] : []),
    `${commit} refs/heads/change`,
  ];
  return Buffer.concat([Buffer.from(`${header.join('\n')}\n\n`), pack]);
}

export function decodeBundle(bytes: Uint8Array): Bundle {
  const match = HEADER.exec(Buffer.from(bytes.subarray(0, 512)).toString('latin1'));
  if (!match?.[2]) throw damaged('it is not a bundle of one change');
  return { requires: match[1], commit: match[2], pack: bytes.subarray(match[0].length) };
}

export async function unbundle(store: ObjectStore, bundle: Bundle): Promise<ImportedChange> {
  const args = ['index-pack', '--stdin', '--fix-thin', '--strict'];
  const result = await store.git(args, { input: bundle.pack, accept: 'any' });
  if (result.code !== 0) throw damaged(complaint(result));
  const { tree, parent } = await store.linksOf(bundle.commit);
  if (!parent || parent !== (bundle.requires ?? parent)) throw damaged('it names another base');
  return { commit: bundle.commit, base: parent, tree };
}

function damaged(reason: string): Refusal {
  return new Refusal('invalid', `the change's bundle cannot be read: ${reason}`);
}
