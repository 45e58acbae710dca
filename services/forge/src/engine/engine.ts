import { availableParallelism } from 'node:os';
import { messageOf, Refusal } from '@cadre/domain';
import type { Llama } from 'node-llama-cpp';
import { chooseBackend } from './backend-choice.js';
import { type Backend, type Gpu, probeBackend } from './backend-probe.js';
import type { EngineSettings } from './engine-settings.js';
import { LoadedModel, type Resources } from './loaded-model.js';
import { ThreadShare } from './thread-share.js';

/** Reading more than this on a processor takes minutes, and the cache for it takes gigabytes. */
const CONTEXT_TOKENS = { cpu: 4096, gpu: 16_384 };

export interface Hardware {
  readonly backend: Backend;
  /** The names of the GPUs in use. */
  readonly devices: string[];
  readonly threads: number;
  /** The processor features that the loaded build of llama.cpp uses. */
  readonly instructions: string[];
}

/** llama.cpp on this machine's hardware, with the model that was used last. */
export class Engine implements AsyncDisposable {
  private loaded: { readonly path: string; readonly model: LoadedModel } | undefined;

  private constructor(
    private readonly llama: Llama,
    private readonly devices: string[],
    private readonly resources: Resources,
  ) {}

  static async start(settings: EngineSettings, warn: (message: string) => void): Promise<Engine> {
    const { getLlama, getLlamaGpuTypes, LlamaLogLevel } = await import('node-llama-cpp');
    const installed = async (): Promise<Gpu[]> =>
      (await getLlamaGpuTypes('supported')).filter((gpu) => gpu !== false);
    const backend = await chooseBackend(settings.gpu, { installed, probe: probeBackend }, warn);
    const llama = await getLlama({
      gpu: backend !== 'cpu' && backend,
      build: 'never',
      progressLogs: false,
      logLevel: LlamaLogLevel.error,
      logger: (_, message) => warn(message.trim()),
    }).catch((error: unknown) => {
      throw new Refusal('invalid', `llama.cpp does not run on this machine: ${messageOf(error)}`);
    });
    // The library's default is at least four threads, and threads that share a core spin on each other.
    const threads = settings.threads ?? Math.min(llama.cpuMathCores, availableParallelism());
    return new Engine(llama, await llama.getGpuDeviceNames(), {
      contextTokens: settings.contextTokens ?? CONTEXT_TOKENS[llama.gpu ? 'gpu' : 'cpu'],
      threads,
      share: settings.threads === undefined ? new ThreadShare(threads) : undefined,
    });
  }

  get hardware(): Hardware {
    const { gpu, systemInfo } = this.llama;
    const instructions = systemInfo.match(/\w+(?= = 1\b)/g) ?? [];
    return {
      backend: gpu || 'cpu',
      devices: this.devices,
      threads: this.resources.threads,
      instructions,
    };
  }

  /** One model is in memory at a time. */
  async load(path: string): Promise<LoadedModel> {
    if (this.loaded?.path === path) return this.loaded.model;
    await this.unload();
    try {
      this.loaded = { path, model: await LoadedModel.load(this.llama, path, this.resources) };
      return this.loaded.model;
    } catch (error) {
      throw new Refusal('invalid', `cannot load the model in ${path}: ${messageOf(error)}`);
    }
  }

  async unload(): Promise<void> {
    const { loaded } = this;
    this.loaded = undefined;
    await loaded?.model[Symbol.asyncDispose]();
  }

  /** The library is left to close itself at exit: after a failed load, its own `dispose` hangs. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.unload();
  }
}
