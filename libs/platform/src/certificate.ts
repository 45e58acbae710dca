import { readFile } from 'node:fs/promises';
import { createSecureContext, type Server } from 'node:tls';
import { messageOf, Refusal } from '@cadre/domain';
import { z } from 'zod';
import type { Logger } from './logger.js';
import { readVariables } from './settings.js';

const LOOK_AGAIN_MS = 1_000;

const variables = z.object({
  CADRE_TLS_CERT_FILE: z.string().optional(),
  CADRE_TLS_KEY_FILE: z.string().optional(),
});

interface Pair {
  readonly cert: string;
  readonly key: string;
}

/** The certificate and key that a service's ports show. New connections get a renewed pair. */
export class Certificate {
  private readonly servers: Server[] = [];
  private readonly timer = setInterval(() => void this.renew(), LOOK_AGAIN_MS).unref();
  private complaint = '';

  private constructor(
    private readonly files: Pair,
    private pair: Pair,
    private readonly logger: Logger,
  ) {}

  /** Undefined where the variables name no files. */
  static async open(env: NodeJS.ProcessEnv, logger: Logger): Promise<Certificate | undefined> {
    const { CADRE_TLS_CERT_FILE: cert, CADRE_TLS_KEY_FILE: key } = readVariables(variables, env);
    if (!cert && !key) return undefined;
    if (!cert || !key)
      throw new Refusal('invalid', 'TLS takes both CADRE_TLS_CERT_FILE and CADRE_TLS_KEY_FILE');
    return new Certificate({ cert, key }, await readPair({ cert, key }), logger);
  }

  secure<Listener extends Server>(server: Listener): Listener {
    server.setSecureContext(this.pair);
    this.servers.push(server);
    return server;
  }

  close(): void {
    clearInterval(this.timer);
  }

  /** A renewal writes one file before the other, so a pair that does not work replaces nothing. */
  private async renew(): Promise<void> {
    try {
      const pair = await readPair(this.files, this.pair);
      this.complaint = '';
      if (pair === this.pair) return;
      this.pair = pair;
      for (const server of this.servers) server.setSecureContext(pair);
      this.logger.info('the certificate was renewed');
    } catch (err) {
      if (this.complaint !== messageOf(err))
        this.logger.warn({ err }, 'the old certificate stays in use');
      this.complaint = messageOf(err);
    }
  }
}

/** Gives `known` itself if the files still hold it. */
async function readPair(files: Pair, known?: Pair): Promise<Pair> {
  try {
    const [cert, key] = await Promise.all([
      readFile(files.cert, 'utf8'),
      readFile(files.key, 'utf8'),
    ]);
    if (cert === known?.cert && key === known.key) return known;
    // OpenSSL takes an empty file for none, and would then fail every handshake.
    if (!cert || !key) throw new Error('a file is empty');
    createSecureContext({ cert, key });
    return { cert, key };
  } catch (error) {
    throw new Refusal(
      'invalid',
      `CADRE_TLS_CERT_FILE and CADRE_TLS_KEY_FILE must name a PEM certificate and its unencrypted key: ${messageOf(error)}`,
    );
  }
}
