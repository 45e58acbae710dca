import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refusal } from '@cadre/domain';
import { DESCRIPTION_FILES, describeModel } from '../conversion/model-description.js';
import { SHARD_INDEX, weightFiles } from '../conversion/safetensors.js';
import type { Hub, HubFile } from './hub.js';
import type { ModelSpec } from './model-spec.js';

export type HubSpec = Exclude<ModelSpec, { kind: 'path' }>;

/** Every file of the model. One that cannot be converted is refused before its weights are fetched. */
export async function filesOnHub(hub: Hub, spec: HubSpec): Promise<HubFile[]> {
  const required = async (name: string): Promise<HubFile> => {
    const file = await hub.find(spec.repo, name);
    if (file) return file;
    throw new Refusal(
      'not_found',
      `the hub has no ${name} in ${spec.repo}: check the name; a GGUF model is hf:OWNER/REPO/FILE.gguf`,
    );
  };
  if (spec.kind === 'hub-file') return [await required(spec.file)];

  await required('config.json');
  const names = [...DESCRIPTION_FILES, SHARD_INDEX];
  const found = await Promise.all(names.map((name) => hub.find(spec.repo, name)));
  const small = found.filter((file) => file !== undefined);
  const read = async (name: string): Promise<string | undefined> => {
    const file = small.find((each) => each.name === name);
    return file && hub.text(file);
  };
  await describeModel(read);
  return [...small, ...(await Promise.all((await weightFiles(read)).map(required)))];
}

/** Named for the files' versions, so that a download never resumes into a file that has changed. */
export function downloadFolder(staging: string, files: HubFile[]): string {
  const versions = JSON.stringify(files.map((file) => [file.name, file.version]));
  return join(staging, createHash('sha256').update(versions).digest('hex').slice(0, 16));
}

export function bytesToDownload(files: HubFile[], folder: string): number {
  let left = 0;
  for (const file of files) {
    const path = join(folder, basename(file.name));
    const present = statSync(existsSync(path) ? path : `${path}.part`, { throwIfNoEntry: false });
    left += file.bytes - (present?.size ?? 0);
  }
  return left;
}

export async function downloadAll(
  hub: Hub,
  files: HubFile[],
  folder: string,
  onProgress: (done: number, total: number) => void,
  signal: AbortSignal,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  let before = 0;
  for (const file of files) {
    const path = join(folder, basename(file.name));
    if (!existsSync(path)) {
      await hub.download(file, path, (done) => onProgress(before + done, total), signal);
    }
    before += file.bytes;
  }
}
