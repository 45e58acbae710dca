import { availableParallelism } from 'node:os';
import { messageOf, Refusal } from '@cadre/domain';
import type { Llama } from 'node-llama-cpp';
import type { EngineSettings } from './engine-settings.js';
import { LoadedModel, type Resources } from './loaded-model.js';
import { ThreadShare } from './thread-share.js';

/** Reading more than this on a processor takes minutes, and the cache for it takes gigabytes. */
const CONTEXT_TOKENS = { cpu: 4096, gpu: 16_384 };

export interface Hardware {
  readonly backend: 'cpu' | 'cuda' | 'metal' | 'vulkan';
  readonly threads: number;
  /** The processor features that the loaded build of llama.cpp uses. */
  readonly instructions: string[];
}

/** llama.cpp on this machine's hardware, with the model that was used last. */
export class Engine implements AsyncDisposable {
  private loaded: { readonly path: string; readonly model: LoadedModel } | undefined;

  private constructor(
    private readonly llama: Llama,
    private readonly resources: Resources,
  ) {}

  static async start(settings: EngineSettings, warn: (message: string) => void): Promise<Engine> {
    const { getLlama, LlamaLogLevel } = await import('node-llama-cpp');
    const { gpu } = settings;
    const required = gpu !== 'auto' && gpu !== 'off';
    const noGpu = new Refusal(
      'invalid',
      `CADRE_FORGE_GPU asks for ${gpu}, and no such GPU is usable here: install its driver, or unset the variable`,
    );
    const llama = await getLlama({
      gpu: gpu === 'off' ? false : gpu,
      build: 'never',
      progressLogs: false,
      logLevel: LlamaLogLevel.error,
      logger: (_, message) => warn(message.trim()),
    }).catch((error: unknown) => {
      if (required) throw noGpu;
      throw new Refusal('invalid', `llama.cpp does not run on this machine: ${messageOf(error)}`);
    });
    if (required && (await llama.getGpuDeviceNames()).length === 0) {
      await llama.dispose();
      throw noGpu;
    }
    // The library's default is at least four threads, and threads that share a core spin on each other.
    const threads = settings.threads ?? Math.min(llama.cpuMathCores, availableParallelism());
    return new Engine(llama, {
      contextTokens: settings.contextTokens ?? CONTEXT_TOKENS[llama.gpu ? 'gpu' : 'cpu'],
      threads,
      share: settings.threads === undefined ? new ThreadShare(threads) : undefined,
    });
  }

  get hardware(): Hardware {
    const { gpu, systemInfo } = this.llama;
    const instructions = systemInfo.match(/\w+(?= = 1\b)/g) ?? [];
    return { backend: gpu || 'cpu', threads: this.resources.threads, instructions };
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
