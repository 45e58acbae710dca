import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Issue } from '@cadre/contracts';
import type { ServiceName } from '@cadre/domain';
import type { TestFiles } from '@cadre/testing';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { TestClient } from './client.js';
import { serve } from './processes.js';
import { TestWorkspace, type Server } from './workspace.js';

export interface Scene {
  /** The first commit of the source `app`. */
  files?: TestFiles;
  source?: object;
  settings?: object;
  team?: Record<string, string>;
}

/** A team in which nobody reviews, for tests of other things. */
export const UNREVIEWED = { settings: { autonomy: 'high' }, team: { ceo: 'ceo', dev: 'engineer' } };

/** Runs one `cadre up` for a test file. Each test gets a workspace of its own on it. */
export function sharedServer() {
  // A file's tests run side by side, so each lasts about as long as all of them.
  vi.setConfig({ testTimeout: 300_000 });
  const host = new TestWorkspace();
  const folders = [host];
  let server: Server;

  beforeAll(async () => {
    host.configure({ sources: { app: { repo: host.repository('app').path } } });
    server = await host.up();
  });

  afterAll(async () => {
    await server.stop();
    const log = readFileSync(join(host.dir, '.cadre/cadre.log'), 'utf8');
    for (const folder of folders) folder.remove();
    expect(log.split('\n').filter((line) => line.includes('"level":"error"'))).toEqual([]);
  });

  /** A workspace that is yet to be applied. */
  function prepare({ files, ...usual }: Scene = {}) {
    const workspace = new TestWorkspace();
    folders.push(workspace);
    Object.assign(workspace.env, { CADRE_URL: server.grpc, CADRE_TOKEN: server.token });
    const name = basename(workspace.root).toLowerCase();
    const repo = workspace.repository('app', files);

    const configure = ({ source, settings, team = usual.team }: Scene = {}) => {
      const app = { repo: repo.path, mounts: [workspace.signals], ...usual.source, ...source };
      const all = { workspace: name, sources: { app }, ...usual.settings, ...settings };
      workspace.configure(all, team);
    };
    return {
      workspace,
      repo,
      api: new TestClient(server.grpc, server.token, name),
      configure,
      async apply(scene?: Scene) {
        configure(scene);
        await workspace.json('apply');
      },
      /** Types the command that the issue says moves it on. */
      async followNext({ next }: Issue) {
        const [program, ...args] = next.replaceAll('"', '').split(' ');
        const { exitCode, stderr } = await workspace.run(args);
        expect([program, exitCode], `${next}: ${stderr}`).toEqual(['cadre', 0]);
      },
    };
  }

  async function open(scene?: Scene) {
    const prepared = prepare(scene);
    await prepared.apply();
    return prepared;
  }

  /** One more replica of a service, on the server's bus. */
  function replica(name: ServiceName, variables: Record<string, string>) {
    const read = (file: string) => readFileSync(join(host.dir, '.cadre/nats', file), 'utf8');
    const address = /client connections on (\S+)/.exec(read('nats-server.log'))![1]!;
    const { token } = JSON.parse(read('nats-server.conf')).authorization;
    return serve(name, join(host.root, name), { url: `nats://${address}`, token }, variables);
  }

  return { prepare, open, replica };
}
