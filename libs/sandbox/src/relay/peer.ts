import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { deserialize, serialize } from 'node:v8';
import { messageOf, Refusal, type RefusalCode } from '@cadre/domain';
import { Pipe, type PipeEvent } from './pipe.js';

type Call = { kind: 'call'; id: number; name: string; args: unknown[]; pipe?: string | undefined };

type Message =
  | Call
  | { kind: 'result'; id: number; value: unknown }
  | { kind: 'failure'; id: number; text: string; code: RefusalCode | undefined }
  | { kind: 'pipe'; pipe: string; event: PipeEvent };

type Functions = Partial<Record<string, (...args: unknown[]) => unknown>>;

const LENGTH_BYTES = 4;
const MAX_PIPES = 1_000;

/** Calls the functions at the far end of a stream, and answers its calls. A call's last argument may be a pipe. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it names what the far end offers
export class Peer<Far extends object> {
  readonly far = new Proxy({} as Far, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        this.call(name, args),
  });
  /** What the far end may call. */
  near: object = {};

  private readonly calls = new Map<number, (message: Message | Error) => void>();
  private readonly pipes = new Map<string, Pipe>();
  private lastId = 0;
  private length: number | undefined;

  constructor(
    private readonly stream: Duplex,
    private readonly maxMessageBytes = Infinity,
  ) {
    stream.on('error', () => undefined).on('readable', () => this.read());
    stream.on('close', () => {
      for (const settle of this.calls.values()) settle(this.reason);
      for (const pipe of this.pipes.values()) pipe.destroy(this.reason);
    });
  }

  /** It must be passed in a call before it is used. */
  pipe(id: string = randomUUID()): Pipe {
    const pipe = new Pipe(id, (event) => this.send({ kind: 'pipe', pipe: id, event }));
    this.pipes.set(id, pipe);
    return pipe.on('close', () => this.pipes.delete(id));
  }

  private get reason(): Error {
    return this.stream.errored ?? new Error('the link is closed');
  }

  private call(name: string, args: unknown[]): Promise<unknown> {
    if (this.stream.destroyed) return Promise.reject(this.reason);
    const id = ++this.lastId;
    const pipe = args.at(-1) instanceof Pipe ? (args.pop() as Pipe).id : undefined;
    return new Promise((resolve, reject) => {
      this.send({ kind: 'call', id, name, args, pipe });
      this.calls.set(id, (answer) => {
        this.calls.delete(id);
        if (answer instanceof Error) reject(answer);
        else if (answer.kind === 'result') resolve(answer.value);
        else if (answer.kind === 'failure')
          reject(answer.code ? new Refusal(answer.code, answer.text) : new Error(answer.text));
      });
    });
  }

  private send(message: Message): void {
    if (!this.stream.writable) return;
    const bytes = serialize(message);
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(bytes.length);
    this.stream.cork();
    this.stream.write(length);
    this.stream.write(bytes);
    this.stream.uncork();
  }

  private read(): void {
    try {
      for (let bytes; (bytes = this.stream.read(this.length ?? LENGTH_BYTES) as Buffer | null);) {
        const isMessage = this.length !== undefined;
        this.length = isMessage ? undefined : bytes.readUInt32BE();
        if (isMessage) this.receive(deserialize(bytes) as Message);
        else if (!this.length || this.length > this.maxMessageBytes)
          throw new Error(`a message of ${String(this.length)} bytes`);
      }
    } catch (error) {
      this.stream.destroy(new Error(`the run's pod broke the protocol: ${messageOf(error)}`));
    }
  }

  private receive(message: Message): void {
    switch (message.kind) {
      case 'call':
        return void this.answer(message);
      case 'result':
      case 'failure':
        return this.calls.get(message.id)?.(message);
      case 'pipe':
        return this.pipes.get(message.pipe)?.receive(message.event);
    }
  }

  private async answer({ id, name, args, pipe }: Call): Promise<void> {
    try {
      const near = this.near as Functions;
      if (name in Object.prototype || !near[name]) throw new Error(`${name} cannot be called now`);
      if (pipe && this.pipes.size >= MAX_PIPES) throw new Error('too many connections are open');
      const value = await near[name](...args, ...(pipe ? [this.pipe(pipe)] : []));
      this.send({ kind: 'result', id, value });
    } catch (error) {
      const code = error instanceof Refusal ? error.code : undefined;
      this.send({ kind: 'failure', id, text: messageOf(error), code });
    }
  }
}
