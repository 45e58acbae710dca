import { open, readFile } from 'node:fs/promises';
import { fromJsonString } from '@bufbuild/protobuf';
import { exportLine, verifyExport } from '@cadre/audit';
import { CheckpointSchema, type Checkpoint } from '@cadre/contracts';
import { messageOf, Refusal } from '@cadre/domain';
import { EXIT } from '../exit-status.js';
import type { Session } from '../session.js';
import { spelledOut } from '../terminal/plain-text.js';
import { verificationView } from '../views/audit.js';

export async function exportLog(session: Session): Promise<void> {
  for await (const { records } of (await session.api()).audit.export({})) {
    await session.terminal.stream(spelledOut(records.map(exportLine).join('')));
  }
}

export async function verify(
  session: Session,
  files: { file?: string; checkpoint?: string },
): Promise<void> {
  const kept = files.checkpoint === undefined ? undefined : await readCheckpoint(files.checkpoint);
  const verification =
    files.file === undefined
      ? (await (await session.api()).audit.verify({ checkpoint: kept })).verification
      : await verifyExport((await open(files.file)).readLines(), { kept });
  if (!verification) throw new Error('the server answered without a verdict');
  session.terminal.show(verificationView, verification);
  if (verification.problem) session.exitStatus = EXIT.failed;
}

async function readCheckpoint(file: string): Promise<Checkpoint> {
  try {
    return fromJsonString(CheckpointSchema, new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new Refusal(
      'invalid',
      `${file} is not what \`cadre audit checkpoint\` prints: ${messageOf(error)}`,
    );
  }
}
