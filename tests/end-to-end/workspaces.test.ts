import { basename } from 'node:path';
import { SandboxMode } from '@cadre/contracts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestClient } from '../support/client.js';
import { script, writes, writesAfter } from '../support/scripts.js';
import { UNREVIEWED } from '../support/shared-server.js';
import { TestWorkspace, type Server } from '../support/workspace.js';

const host = new TestWorkspace();
const folders = [host];
let server: Server;

beforeAll(async () => {
  host.env.SHOP_KEY = 'the key of the shop';
  host.configure({ sources: { app: { repo: host.repository('app').path } } });
  server = await host.up();
});

afterAll(async () => {
  await server.stop();
  for (const folder of folders) folder.remove();
});

/** A team's folder, whose commands go to the server as the operator until the test says otherwise. */
function team() {
  const folder = new TestWorkspace();
  folders.push(folder);
  Object.assign(folder.env, { CADRE_URL: server.grpc, CADRE_TOKEN: server.token });
  const name = basename(folder.root).toLowerCase();
  const repo = folder.repository('app').path;
  const configure = (source = {}, settings = {}) =>
    folder.configure(
      {
        workspace: name,
        sources: { app: { repo, ...source } },
        ...UNREVIEWED.settings,
        ...settings,
      },
      UNREVIEWED.team,
    );
  configure();
  return { folder, name, configure, api: new TestClient(server.grpc, server.token, name) };
}

test.concurrent(
  "an admin's config names only what the operator grants, and for only as long",
  async () => {
    const { folder, name, configure, api } = team();
    await host.json('workspace', 'create', name, '--secret', 'SHOP_*');
    const { token } = await folder.json('token', 'create', 'ada', '--role', 'admin');
    folder.env.CADRE_TOKEN = token;
    await expect(api.create('Too soon', '')).rejects.toThrow('has no config yet');

    const setup = 'test "$SHOP_KEY" = "the key of the shop"';
    configure({ secrets: ['SHOP_KEY'], setup });
    const refused = await folder.run(['apply']);
    expect(refused.exitCode).toBe(1);
    expect(refused.stderr).toMatch(/--secret AGENT_KEY --repo \S+ --path /);
    expect(refused.stderr).not.toContain('SHOP_KEY');
    await host.json(...refused.stderr.split('run: cadre ')[1]!.split(' '));
    await folder.json('apply');
    await api.until(await api.create('With the key', writes({ a: 'a' })), 'done');

    const { config } = await api.workspaces.getWorkspace({});
    await expect(
      api.workspaces.applyConfig({ config: { ...config!, sandbox: SandboxMode.NONE } }),
    ).rejects.toThrow('--unsandboxed');

    const narrowed = await host.json('workspace', 'withdraw', name, '--secret', 'SHOP_*');
    expect(narrowed.withdrawn.secrets).toEqual(['SHOP_KEY']);
    expect(await api.workspaces.getWorkspace({})).toMatchObject({
      paused: true,
      config: { sources: [] },
    });
    await expect(api.workspaces.setPaused({ paused: false })).rejects.toThrow('--secret SHOP_KEY');
    // As `cadre up` does when it starts.
    expect(await api.workspaces.applyConfig({ config })).toMatchObject({ changed: false });

    configure({ setup: 'test -z "$SHOP_KEY"' });
    await folder.json('apply');
    await api.workspaces.setPaused({ paused: false });
    await api.until(await api.create('Without it', writes({ b: 'b' })), 'done');
  },
);

test.concurrent("a busy workspace keeps to its share, and another's work goes on", async () => {
  const [busy, calm] = [team(), team()];
  await host.json('workspace', 'create', busy.name, '--max-runs', '1');
  await Promise.all([busy.folder.json('apply'), calm.folder.json('apply')]);
  const file = (path: string) =>
    busy.api.create(path, writesAfter('go', { [path]: path }), { writePaths: [path] });
  const first = await file('a');
  await busy.api.until(first, 'in_progress');
  const second = await file('b');
  await busy.api.until(second, 'todo capacity');
  await calm.api.until(await calm.api.create('Meanwhile', writes({ c: 'c' })), 'done');
  expect((await busy.api.show(second)).runs).toEqual([]);

  const { stderr } = await host.run(['workspace', 'archive', busy.name]);
  expect(stderr).toMatch(new RegExp(`has issues under way.*${first}`));
  busy.folder.signal('go');
  await busy.api.until(second, 'done');
});

test.concurrent(
  'an archived workspace can be read, and takes no work until it is opened again',
  async () => {
    const { folder, name, api } = team();
    await folder.json('apply');
    const id = await api.create('For later', script({}), { backlog: true });
    await host.json('workspace', 'archive', name);
    expect(await host.json('workspace', 'list')).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name, archived: true, role: 'admin' }),
        expect.objectContaining({ name: 'test', archived: false, grants: null }),
      ]),
    );
    expect((await api.show(id)).title).toBe('For later');
    await expect(api.issues.startIssue({ id })).rejects.toThrow('is archived');
    await expect(api.workspaces.setPaused({ paused: false })).rejects.toThrow('is archived');
    await host.json('workspace', 'archive', name, '--undo');
    await api.issues.startIssue({ id });
  },
);

test.concurrent(
  'tokens expire unless told not to, and are listed without their secrets',
  async () => {
    const { folder, name, api } = team();
    await host.json('workspace', 'create', name);
    const create = (...flags: string[]) =>
      folder.json('token', 'create', 'ci', '--role', 'viewer', ...flags);
    const days = ({ expires }: { expires: string }) =>
      Math.round((Date.parse(expires) - Date.now()) / 86_400_000);
    const usual = await create('--idempotency-key', 'once');
    const [week, lasting] = [await create('--expires', '1w'), await create('--expires', 'never')];
    expect([days(usual), days(week), lasting.expires]).toEqual([90, 7, null]);
    await expect(create('--idempotency-key', 'once')).rejects.toThrow(`made the token ${usual.id}`);

    await api.workspaces.revokeToken({ id: week.id });
    const listed = await folder.json('token', 'list');
    expect(listed).toMatchObject([
      { id: usual.id, user: 'ci', role: 'viewer', state: 'active', creator: 'user:owner' },
      { id: lasting.id },
    ]);
    expect(JSON.stringify(listed)).not.toContain(usual.token.split('.').at(-1));
    const { nextPageToken: pageToken } = await api.workspaces.listTokens({ pageSize: 2 });
    expect(await api.workspaces.listTokens({ pageSize: 2, pageToken })).toMatchObject({
      tokens: [{ id: lasting.id }],
      nextPageToken: '',
    });
  },
);
