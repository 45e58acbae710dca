import { hash as hashOf } from 'node:crypto';
import { Refusal } from '@cadre/domain';
import type { ObjectStore } from 'nats';
import type { Bus } from './bus.js';
import { BUCKET, readObject, readSmallObject, writeObject } from './objects.js';

const HASH = /^[0-9a-f]{64}$/;
const READ_AT_ONCE = 32;

export interface BlobName {
  readonly workspace: string;
  readonly hash: string;
}

/** Large things, such as diffs, bundles and transcripts, by workspace and SHA-256. */
export class BlobStore {
  private constructor(
    private readonly bus: Bus,
    private readonly store: ObjectStore,
  ) {}

  static async open(bus: Bus): Promise<BlobStore> {
    // The client also copies every enumerable option into the stream's config, where servers refuse this one.
    const options = Object.defineProperty({}, 'replicas', {
      value: bus.replicas,
      enumerable: false,
    });
    return new BlobStore(bus, await bus.jetStream.views.os(BUCKET, options));
  }

  /** Stores the content and gives its hash. Nothing is stored, and the hash is empty, for no content. */
  async put(workspace: string, content: Uint8Array | string): Promise<string> {
    if (content.length === 0) return '';
    const data = typeof content === 'string' ? Buffer.from(content) : content;
    const hash = hashOf('sha256', data);
    await writeObject(this.bus, `${workspace}/${hash}`, data);
    return hash;
  }

  /** Undefined for a blob that was erased, or never stored. */
  async find(workspace: string, hash: string): Promise<Uint8Array | undefined> {
    if (hash === '') return new Uint8Array();
    if (!HASH.test(hash)) return undefined;
    return readObject(this.bus, `${workspace}/${hash}`);
  }

  /** Those that are there, in order. Small ones are read together, and a large one only in its turn. */
  async *findEach(names: readonly BlobName[]): AsyncGenerator<BlobName & { data: Uint8Array }> {
    const valid = names.filter(({ hash }) => HASH.test(hash));
    while (valid.length > 0) {
      const group = valid.splice(0, READ_AT_ONCE);
      const small = await Promise.all(
        group.map(({ workspace, hash }) => readSmallObject(this.bus, `${workspace}/${hash}`)),
      );
      for (const [at, { workspace, hash }] of group.entries()) {
        const data = small[at] === 'large' ? await this.find(workspace, hash) : small[at];
        if (data) yield { workspace, hash, data };
      }
    }
  }

  async get(workspace: string, hash: string): Promise<Uint8Array> {
    const data = await this.find(workspace, hash);
    if (data) return data;
    throw new Refusal(
      'not_found',
      `there is no blob ${hash.slice(0, 64)}: it may have been erased`,
    );
  }

  /** For a prompt, which can do without what was erased. */
  async text(workspace: string, hash: string): Promise<string> {
    const data = await this.find(workspace, hash);
    return data ? new TextDecoder().decode(data) : '(erased)';
  }

  async erase(workspace: string, hash: string): Promise<void> {
    await this.store.delete(`${workspace}/${hash}`);
  }
}
