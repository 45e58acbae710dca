import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { Refusal } from '@cadre/domain';
import { type FileLock, lockFile } from '@cadre/nats-server';
import envPaths from 'env-paths';
import { convertToGguf } from '../conversion/convert.js';
import { bytesToDownload, downloadAll, downloadFolder, filesOnHub } from './hub-model.js';
import { Hub, type HubFile } from './hub.js';
import { DEFAULT_MODELS, type ModelSpec, parseModelSpec } from './model-spec.js';

export interface ModelProgress {
  readonly phase: 'download' | 'convert';
  /** Bytes. */
  readonly done: number;
  readonly total: number;
}

export interface PullOptions {
  readonly onProgress: (progress: ModelProgress) => void;
  readonly signal?: AbortSignal | undefined;
}

export interface StoredModel {
  readonly name: string;
  /** A GGUF file. */
  readonly path: string;
}

export interface ResolvedModel {
  readonly name: string;
  readonly ready: boolean;
  /** What is still to be downloaded. */
  readonly downloadBytes: number;
}

interface Located extends StoredModel {
  readonly spec: ModelSpec;
  readonly ready: boolean;
  /** What to download, when it is not ready. */
  readonly files: HubFile[];
}

// No owner on a hub has a name that starts with a dot.
const CONVERTED_FOLDERS = '.converted';
const STAGING = '.incomplete';
const LOCK_PATIENCE_MS = 500;

function defaultFolder(): string {
  const { CADRE_MODEL_DIR, CADRE_CACHE_DIR } = process.env;
  return (
    CADRE_MODEL_DIR || join(CADRE_CACHE_DIR || envPaths('cadre', { suffix: '' }).cache, 'models')
  );
}

/** Turns a model's name into a GGUF file, downloading and converting it once. */
export class ModelStore {
  readonly dir: string;
  private readonly hub = new Hub();

  constructor(dir: string = defaultFolder()) {
    this.dir = resolve(dir);
  }

  /** The models that are ready in the cache. */
  async list(): Promise<(StoredModel & { readonly bytes: number })[]> {
    if (!existsSync(this.dir)) return [];
    const entries = await readdir(this.dir, { recursive: true });
    const models = entries.filter(
      (entry) => entry.endsWith('.gguf') && !entry.includes(STAGING + sep),
    );
    return Promise.all(
      models.sort().map(async (entry) => {
        const path = join(this.dir, entry);
        return { name: nameOf(entry) ?? path, path, bytes: (await stat(path)).size };
      }),
    );
  }

  /** Says which model a name means, and what it would take to get it. The empty name is the default. */
  async resolve(spec: string): Promise<ResolvedModel> {
    const { name, ready, path, files } = await this.locate(spec);
    const downloadBytes = bytesToDownload(files, downloadFolder(path + STAGING, files));
    return { name, ready, downloadBytes };
  }

  async pull(spec: string, options: PullOptions): Promise<StoredModel> {
    const model = await this.locate(spec);
    const { name, path } = model;
    if (model.ready) return { name, path };

    const { onProgress, signal = new AbortController().signal } = options;
    await mkdir(dirname(path), { recursive: true });
    let lock: FileLock | undefined;
    while (!(lock = await lockFile(`${path}.lock`, LOCK_PATIENCE_MS))) signal.throwIfAborted();
    try {
      // Whoever held the lock may have done the work.
      if (!existsSync(path)) await this.obtain(model, onProgress, signal);
      return { name, path };
    } finally {
      lock.release();
    }
  }

  private async obtain(
    { spec, path, files }: Located,
    onProgress: PullOptions['onProgress'],
    signal: AbortSignal,
  ): Promise<void> {
    const during = (phase: ModelProgress['phase']) => (done: number, total: number) =>
      onProgress({ phase, done, total });
    const staging = path + STAGING;
    const folder = spec.kind === 'path' ? spec.path : downloadFolder(staging, files);
    await mkdir(staging, { recursive: true });
    if (spec.kind !== 'path')
      await downloadAll(this.hub, files, folder, during('download'), signal);

    if (spec.kind === 'hub-file') {
      const file = join(folder, basename(spec.file));
      await requireGguf(file, spec.file);
      await rename(file, path);
    } else {
      const converted = join(staging, 'converted');
      await convertToGguf(folder, converted, during('convert'), signal);
      await rename(converted, path);
    }
    await rm(staging, { recursive: true, force: true });
  }

  private async locate(name: string): Promise<Located> {
    if (name !== '') return this.withFiles(await this.onDisk(name));

    const defaults = await Promise.all(DEFAULT_MODELS.map((each) => this.onDisk(each)));
    const downloaded = defaults.find((model) => model.ready);
    if (downloaded) return downloaded;

    let cause = '';
    for (const model of defaults) {
      try {
        return await this.withFiles(model);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        cause = error.message;
      }
    }
    throw new Refusal('not_found', `no default model can be had: ${cause}`);
  }

  private async withFiles(model: Located): Promise<Located> {
    if (model.ready || model.spec.kind === 'path') return model;
    return { ...model, files: await filesOnHub(this.hub, model.spec) };
  }

  private async onDisk(name: string): Promise<Located> {
    const spec = parseModelSpec(name);
    const path = await this.pathOf(spec);
    return { name, spec, path, ready: existsSync(path), files: [] };
  }

  private async pathOf(spec: ModelSpec): Promise<string> {
    if (spec.kind === 'hub-file') return join(this.dir, spec.repo, spec.file);
    if (spec.kind === 'hub-repo') return join(this.dir, `${spec.repo}.gguf`);

    const found = statSync(spec.path, { throwIfNoEntry: false });
    if (!found) {
      throw new Refusal(
        'not_found',
        `there is no model at ${spec.path}; one on a hub is hf:OWNER/REPO`,
      );
    }
    if (found.isDirectory()) {
      const file = `${basename(spec.path)}-${await fingerprint(spec.path)}.gguf`;
      return join(this.dir, CONVERTED_FOLDERS, file);
    }
    await requireGguf(spec.path, spec.path);
    return spec.path;
  }
}

function nameOf(entry: string): string | undefined {
  const parts = entry.split(sep);
  if (parts.length < 2 || parts[0] === CONVERTED_FOLDERS) return undefined;
  const name = `hf:${parts.join('/')}`;
  return parts.length === 2 ? name.slice(0, -'.gguf'.length) : name;
}

/** Changes when the folder's model does, so that a new fine-tune is converted again. */
async function fingerprint(folder: string): Promise<string> {
  const hash = createHash('sha256').update(folder);
  for (const name of (await readdir(folder)).sort()) {
    if (!/\.(safetensors|json|jinja)$/.test(name)) continue;
    const { size, mtimeMs } = await stat(join(folder, name));
    hash.update(JSON.stringify([name, size, mtimeMs]));
  }
  return hash.digest('hex').slice(0, 12);
}

async function requireGguf(path: string, shownAs: string): Promise<void> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  if (buffer.toString('latin1') !== 'GGUF') {
    throw new Refusal(
      'invalid',
      `${shownAs} is not a GGUF file; for a safetensors model, name its folder`,
    );
  }
}
