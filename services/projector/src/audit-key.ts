import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { messageOf, Refusal } from '@cadre/domain';

/** Reads the Ed25519 key that signs checkpoints, and makes one where there is none. */
export async function loadAuditKey(file: string): Promise<KeyObject> {
  try {
    if (!existsSync(file)) {
      const pem = generateKeyPairSync('ed25519').privateKey.export({
        type: 'pkcs8',
        format: 'pem',
      });
      await writeFile(`${file}.part`, pem, { mode: 0o600, flush: true });
      await rename(`${file}.part`, file);
    }
    const key = createPrivateKey(await readFile(file));
    if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is not an Ed25519 key');
    return key;
  } catch (error) {
    throw new Refusal('invalid', `the audit key ${file} cannot be used: ${messageOf(error)}`);
  }
}
