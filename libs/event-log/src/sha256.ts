import { hash } from 'node:crypto';

/** In hexadecimal, as every hash in the log is. */
export function sha256(content: Uint8Array | string): string {
  return hash('sha256', content);
}
