import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startNatsServer } from '@cadre/nats-server';
import { expect, onTestFinished, test } from 'vitest';
import { ADMIN_TOKEN, serve } from '../support/processes.js';
import { TestWorkspace } from '../support/workspace.js';

// Each folder holds a backup of one format, a checkpoint of it, and what the CLI then printed.
// None is ever changed: a later version must open them all. A new format adds a folder.
const FIXTURES = join(import.meta.dirname, 'fixtures');

test.each(readdirSync(FIXTURES))(
  'a log of %s restores, verifies and replays as it did',
  async (format) => {
    const file = (name: string) => join(FIXTURES, format, name);
    const expected = JSON.parse(readFileSync(file('expected.json'), 'utf8'));
    const workspace = new TestWorkspace();
    mkdirSync(workspace.dir);
    onTestFinished(() => workspace.remove());
    const nats = await startNatsServer({ dir: join(workspace.root, 'nats') });
    onTestFinished(() => nats.stop());

    // The second time finds its work done, as after a restore that was cut short.
    for (let times = 0; times < 2; times++) {
      const restored = await workspace.run(['restore', file('log.backup')], {
        CADRE_NATS_URL: nats.url,
        CADRE_NATS_TOKEN: nats.token,
      });
      expect(restored.exitCode, restored.stderr).toBe(0);
    }
    const services = await Promise.all(
      (['gateway', 'projector'] as const).map((name) =>
        serve(name, join(workspace.root, name), nats),
      ),
    );
    onTestFinished(async () => void (await Promise.all(services.map((service) => service.stop()))));
    Object.assign(workspace.env, {
      CADRE_URL: services[0]!.grpc,
      CADRE_TOKEN: ADMIN_TOKEN,
      CADRE_WORKSPACE: 'example',
    });

    expect(
      await workspace.json('audit', 'verify', '--checkpoint', file('checkpoint.json')),
    ).toMatchObject({ ok: true });
    expect(await workspace.json('audit', 'replay')).toMatchObject(expected.issues);
    expect(await workspace.json('issue', 'list')).toMatchObject(expected.issues);
    expect((await workspace.json('chat', 'show', expected.chat.id)).messages).toMatchObject(
      expected.chat.messages,
    );
    expect(await workspace.json('diary')).toMatchObject(expected.diary);
    expect((await workspace.run(['issue', 'diff', expected.issues[1].id])).stdout).toContain('+42');
  },
);
