import { equals, fromBinary, fromJson, toJson, type JsonValue } from '@bufbuild/protobuf';
import { CommitSchema, type Plain, type Record, type Verification } from '@cadre/contracts';
import { messageOf } from '@cadre/domain';
import type { StoredCommit } from '@cadre/event-log';
import { z } from 'zod';
import { Verifier, type Trust } from './verifier.js';

const line = z.strictObject({
  position: z.int().positive(),
  commit: z.custom<JsonValue>(),
  bytes: z.base64(),
});

/** One line of an export: the commit for people and tools, and the exact bytes that the hashes cover. */
export function exportLine({ position, bytes }: Plain<Record>): string {
  const commit = toJson(CommitSchema, fromBinary(CommitSchema, bytes));
  return `${JSON.stringify({ position: Number(position), commit, bytes: Buffer.from(bytes).toString('base64') })}\n`;
}

function parseExportLine(text: string): StoredCommit {
  const parsed = line.safeParse(JSON.parse(text));
  if (!parsed.success) throw new Error('it does not hold just a position, a commit and its bytes');
  const bytes = Buffer.from(parsed.data.bytes, 'base64');
  const commit = fromBinary(CommitSchema, bytes);
  if (!equals(CommitSchema, commit, fromJson(CommitSchema, parsed.data.commit)))
    throw new Error('its commit is not what its bytes say');
  return { position: parsed.data.position, commit, bytes };
}

export async function verifyExport(
  lines: AsyncIterable<string> | Iterable<string>,
  trust: Trust = {},
): Promise<Plain<Verification>> {
  const verifier = new Verifier(trust);
  for await (const text of lines) {
    // Trimming also drops a byte order mark.
    if (text.trim() === '') continue;
    try {
      if (!verifier.add(parseExportLine(text.trim()))) break;
    } catch (error) {
      verifier.reject(`it is altered or damaged: ${messageOf(error)}`);
      break;
    }
  }
  return verifier.result();
}
