import { resolve } from 'node:path';
import type { TestKubernetes } from '@cadre/testing';
import { execa } from 'execa';
import { parseAllDocuments } from 'yaml';

export const CHART = resolve(import.meta.dirname, '../../deploy/helm/cadre');

/** A Kubernetes object. Its shape is the API server's to check. */
export type Manifest = ReturnType<typeof JSON.parse>;

export class Manifests {
  constructor(readonly all: Manifest[]) {}

  ofKind(...kinds: string[]): Manifest[] {
    return this.all.filter(({ kind }) => kinds.includes(kind));
  }

  named(kind: string, name: string): Manifest {
    const found = this.ofKind(kind).find(({ metadata }) => metadata.name === name);
    if (!found) throw new Error(`there is no ${kind} ${name}`);
    return found;
  }

  /** Every pod's spec, by component. */
  get pods(): Record<string, Manifest> {
    return Object.fromEntries(
      this.ofKind('Deployment', 'StatefulSet', 'Job', 'Pod').map(({ metadata, spec }) => [
        metadata.labels['app.kubernetes.io/component'],
        spec.template?.spec ?? spec,
      ]),
    );
  }
}

/** The release `cadre`, in the namespace `cadre`, with no cluster. */
export async function render(values: object = {}) {
  const { stdout } = await helm(['template', 'cadre', CHART, '--namespace', 'cadre'], values);
  return new Manifests(parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []));
}

/** Installs or upgrades the release `cadre`. It gives the API server's warnings, and what it holds. */
export async function install(kubernetes: TestKubernetes, namespace: string, values: object) {
  const where = ['--kubeconfig', kubernetes.kubeconfig, '--namespace', namespace, '--qps', '500'];
  // The API server checks every field as it applies them.
  const flags = ['--install', '--disable-openapi-validation', ...where];
  const { stderr } = await helm(['upgrade', 'cadre', CHART, ...flags], values);
  const kinds = 'deployments,statefulsets,jobs,pods,secrets,configmaps';
  const { items } = JSON.parse(
    await kubernetes.kubectl(['get', kinds, '--namespace', namespace, '--output', 'json']),
  );
  return { warnings: stderr, objects: new Manifests(items) };
}

export function secretValue(objects: Manifests, name: string, key: string) {
  return Buffer.from(objects.named('Secret', name).data[key], 'base64').toString();
}

function helm(args: string[], values: object) {
  return execa('helm', [...args, '--values', '-'], { input: JSON.stringify(values) });
}
