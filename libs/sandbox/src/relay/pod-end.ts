import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { messageOf } from '@cadre/domain';
import { type Answer, ANSWER_TIMEOUT_MS, HOLD_MS, type LinkName } from './exchange.js';
import { LinkEnd } from './link-end.js';

export interface PodEndOptions {
  readonly url: string;
  readonly token: string;
  readonly pod: string;
  /** How long to keep trying while the gateway, the bus or the worker is away. */
  readonly patienceMs: number;
}

const RETRY_MS = 200;

/** The pod's end of its links to the worker. */
export class PodEnd {
  private readonly claim = randomUUID();

  constructor(private readonly options: PodEndOptions) {}

  /** The link is destroyed, with the reason, when the worker refuses or stays away. */
  open(link: LinkName): LinkEnd {
    const end = new LinkEnd();
    const send = async (): Promise<void> => {
      for (let offset = 0; !end.destroyed;) {
        const bytes = await end.outgoing(offset, HOLD_MS);
        if (bytes.length > 0) await this.exchange(link, offset, bytes);
        offset += bytes.length;
      }
    };
    const receive = async (): Promise<void> => {
      while (!end.destroyed) end.incoming(end.received, await this.exchange(link, end.received));
    };
    Promise.all([send(), receive()]).catch((error: unknown) => end.destroy(error as Error));
    return end;
  }

  private async exchange(link: LinkName, offset: number, bytes?: Buffer): Promise<Uint8Array> {
    const { pod, patienceMs } = this.options;
    const body = serialize({ pod, claim: this.claim, link, offset, bytes });
    const giveUpAt = performance.now() + patienceMs;
    // The first repeat is at once, since another gateway may well answer.
    for (let waitMs = 0; ; waitMs = RETRY_MS) {
      const answer = await this.post(body).catch((error: unknown) => {
        if (performance.now() < giveUpAt) return sleep(waitMs, undefined);
        const why = messageOf((error as Error).cause ?? error);
        throw new Error(`the worker cannot be reached through ${this.options.url}: ${why}`);
      });
      if (answer && 'refused' in answer) throw new Error(answer.refused);
      if (answer) return answer.bytes;
    }
  }

  private async post(body: Buffer): Promise<Answer> {
    const response = await fetch(this.options.url, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.options.token}` },
      body,
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    if (!response.ok) throw new Error((await response.text()).trim());
    return deserialize(Buffer.from(await response.arrayBuffer())) as Answer;
  }
}
