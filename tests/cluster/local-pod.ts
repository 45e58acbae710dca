import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '@cadre/testing';
import { execa } from 'execa';
import { CADRE } from '../support/workspace.js';
import { secretValue, type Manifest, type Manifests } from './chart.js';

export interface Placement {
  readonly name: string;
  readonly dir: string;
  /** Texts of the pod that are different on this machine, such as addresses. */
  readonly replacements: Record<string, string>;
  readonly env?: Record<string, string>;
}

/** A pod of the chart as processes on this machine, with only the variables and files that it names. */
export class LocalPod {
  output = '';
  private readonly replacements: Record<string, string>;
  private readonly running: ReturnType<typeof execa>[] = [];

  constructor(
    private readonly objects: Manifests,
    readonly spec: Manifest,
    private readonly placement: Placement,
  ) {
    const mounts: Manifest[] = spec.containers[0].volumeMounts.filter(
      ({ mountPath }: Manifest) => mountPath !== '/tmp',
    );
    this.replacements = {
      ...Object.fromEntries(mounts.map(({ name, mountPath }) => [mountPath, this.folder(name)])),
      ...placement.replacements,
    };
    for (const { name } of mounts) {
      mkdirSync(this.folder(name), { recursive: true });
      const volume = spec.volumes.find((each: Manifest) => each.name === name) ?? {};
      writeFiles(this.folder(name), this.filesOf(volume));
    }
  }

  /** A container's variables, as the kubelet works them out. */
  variables({ env = [] }: Manifest = this.spec.containers[0]) {
    const values: Record<string, string> = {};
    for (const { name, value, valueFrom } of env) {
      const secret = valueFrom?.secretKeyRef;
      if (secret) values[name] = secretValue(this.objects, secret.name, secret.key);
      else if (valueFrom) values[name] = this.placement.name;
      else
        values[name] = this.localise(value).replace(
          /\$\((\w+)\)/g,
          (all, key) => values[key] ?? all,
        );
    }
    return { ...values, ...this.placement.env };
  }

  /** Resolves when the container ends well. Its program is `cadre`, unless it names another. */
  async run(container: Manifest = this.spec.containers[0], programs: Record<string, string> = {}) {
    const [program, ...args] = [
      ...(container.command ?? [process.execPath, CADRE]),
      ...(container.args ?? []),
    ].map((word) => this.localise(word));
    const child = execa(programs[program!] ?? program!, args, {
      cwd: this.placement.dir,
      extendEnv: false,
      env: { PATH: process.env.PATH, HOME: this.placement.dir, ...this.variables(container) },
      stdin: 'ignore',
      all: true,
    });
    this.running.push(child as never);
    child.all.on('data', (text) => (this.output += text));
    await child;
  }

  async stop() {
    for (const child of this.running) child.kill('SIGKILL');
    await Promise.allSettled(this.running);
  }

  private folder(volume: string) {
    return join(this.placement.dir, volume);
  }

  private filesOf({ secret, configMap }: Manifest): Record<string, string> {
    if (!secret && !configMap) return {};
    const { data } = secret
      ? this.objects.named('Secret', secret.secretName)
      : this.objects.named('ConfigMap', configMap.name);
    const items: Manifest[] =
      (secret ?? configMap).items ?? Object.keys(data).map((key) => ({ key, path: key }));
    const text = (key: string) => (secret ? atob(data[key]) : this.localise(data[key]));
    return Object.fromEntries(items.map(({ key, path }) => [path, text(key)]));
  }

  /** In one pass, so that what is put in is not replaced again. */
  private localise(text: string) {
    const texts = Object.keys(this.replacements).map((each) => each.replaceAll('.', '\\.'));
    const pattern = new RegExp(`(?<![\\w-])(${texts.join('|')})(?![\\w-])`, 'g');
    return text.replace(pattern, (found) => this.replacements[found]!);
  }
}
