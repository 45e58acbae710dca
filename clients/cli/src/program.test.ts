import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Code } from '@connectrpc/connect';
import {
  ChatService,
  type CreateIssueRequest,
  type IssueDraft,
  IssueService,
  type ListIssuesRequest,
  LogService,
  Priority,
  Status,
  Tier,
  WorkspaceService,
} from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { refusal, runWith, scratchFolder, scriptedServer } from './scripted-server.test-support.js';
import { StateFolder } from './state-folder.js';

describe('usage', () => {
  test.each([
    [['isue'], 'Did you mean issue?'],
    [['issue', 'create'], '--title'],
    [['issue', 'create', '--title', 't', '--priority', 'urgent'], 'low, normal, high'],
    [['issue', 'show', 'a', 'b'], 'too many arguments'],
    [['ask', 'fix', 'it'], 'in quotes'],
    [['team', 'hrie', 'docs'], "unknown command 'team hrie'"],
    [['team', 'hire', 'docs', 'writer'], 'too many arguments'],
    [['restore', 'no-such.backup'], 'no such file'],
    [['backup', 'no/such/folder'], 'no such folder'],
    [['reject', 'a1'], '--reason'],
    [
      ['token', 'create', 'dana', '--role', 'boss'],
      'viewer, auditor, contributor, approver, admin',
    ],
    [['up', '--port', '70000'], '0 to 65535'],
    [['serve', 'kitchen'], 'gateway'],
  ])('%j is bad usage, told in one line', async (args, hint) => {
    const { status, stdout, stderr } = await runWith({}, ...args);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(/^cadre: .+\n$/);
    expect(stderr).toContain(hint);
  });

  test('with no server, it says how to get one', async () => {
    const { status, stderr } = await runWith({}, 'inbox', '--dir', await scratchFolder());
    expect([status, stderr]).toEqual([1, expect.stringContaining('cadre up')]);
  });
});

describe('calls', () => {
  test('carry the flags, the workspace and the token, and keep one key through retries', async () => {
    const requests: CreateIssueRequest[] = [];
    const { cadre } = await scriptedServer((router) =>
      router.rpc(IssueService.method.createIssue, (request, { requestHeader }) => {
        expect(requestHeader.get('authorization')).toBe('Bearer secret');
        if (requests.push(request) === 1) throw refusal(Code.Unavailable, 'unavailable', 'busy');
        return { issue: { id: 'a1' } };
      }),
    );
    const flags =
      '--title T --label x --label y --write-path src/** --priority HIGH --tier premium --backlog';
    expect((await cadre('issue', 'create', ...flags.split(' '))).status).toBe(0);
    await cadre('issue', 'create', '--title', 'U');
    await cadre('issue', 'create', '--title', 'V', '--idempotency-key', 'mine', '--workspace', 'w');

    expect(requests[1]).toMatchObject({
      workspace: 'acme',
      draft: {
        title: 'T',
        labels: ['x', 'y'],
        writePaths: ['src/**'],
        backlog: true,
        priority: Priority.HIGH,
        tier: Tier.PREMIUM,
      },
    });
    const [first, retry, other] = requests.map((request) => request.idempotencyKey);
    expect(retry).toBe(first);
    expect(other).not.toBe(first);
    expect(requests[3]).toMatchObject({ workspace: 'w', idempotencyKey: 'mine' });
  });

  test('never repeat the making of a token', async () => {
    let calls = 0;
    const { cadre } = await scriptedServer((router) =>
      router.rpc(WorkspaceService.method.createToken, () => {
        calls += 1;
        throw refusal(Code.Unavailable, 'unavailable', 'busy');
      }),
    );
    const { status } = await cadre('token', 'create', 'dana', '--role', 'viewer');
    expect({ status, calls }).toEqual({ status: 1, calls: 1 });
  });

  test.each([
    [Code.InvalidArgument, 'invalid', 2],
    [Code.FailedPrecondition, 'stale_digest', 1],
    [Code.PermissionDenied, 'forbidden', 1],
  ])(
    'a refusal with code %s (%s) is one plain line and status %i',
    async (code, reason, status) => {
      const { cadre } = await scriptedServer((router) =>
        router.rpc(IssueService.method.getIssue, () => {
          throw refusal(code, reason, 'no\n\x1b[2Jway');
        }),
      );
      expect(await cadre('issue', 'show', 'a1', '--json')).toEqual({
        status,
        stdout: '',
        stderr: 'cadre: no way\n',
      });
    },
  );

  test('a list takes its filters and reads every page', async () => {
    const requests: ListIssuesRequest[] = [];
    const { cadre } = await scriptedServer((router) =>
      router.rpc(IssueService.method.listIssues, (request) => ({
        issues: [{ id: `a${requests.push(request)}` }],
        nextPageToken: request.pageToken ? '' : 'more',
      })),
    );
    const { stdout } = await cadre(
      'issue',
      'list',
      '--json',
      '--status',
      'todo,in-review',
      '--source',
      'api',
    );
    expect(JSON.parse(stdout)).toMatchObject([{ id: 'a1' }, { id: 'a2' }]);
    expect(requests[1]).toMatchObject({ statuses: [Status.TODO, Status.IN_REVIEW], source: 'api' });
  });

  test.each([[[[]]], [[['a']]], [[['a', 'b'], [], ['c'], []]]])(
    'the pages %j are one JSON list',
    async (pages: string[][]) => {
      const { cadre } = await scriptedServer((router) =>
        router.rpc(IssueService.method.listIssues, ({ pageToken }) => ({
          issues: pages[Number(pageToken)]!.map((id) => ({ id })),
          nextPageToken: Number(pageToken) + 1 < pages.length ? String(Number(pageToken) + 1) : '',
        })),
      );
      const { stdout } = await cadre('issue', 'list', '--json');
      expect(JSON.parse(stdout)).toMatchObject(pages.flat().map((id) => ({ id })));
      expect(stdout).toBe(`${JSON.stringify(JSON.parse(stdout), null, 2)}\n`);
    },
  );

  test('a terminal gets the newest issues and says so, and a pipe gets all', async () => {
    const all = Array.from({ length: 150 }, (_, n) => ({ id: `i-${n}` }));
    const { cadre, atTerminal } = await scriptedServer((router) =>
      router.rpc(IssueService.method.listIssues, ({ newestFirst, pageSize }) => ({
        issues: (newestFirst ? all.toReversed() : all).slice(0, pageSize),
      })),
    );
    const ids = all.map(({ id }) => id);
    const glance = await atTerminal('issue', 'list');
    expect(glance.stdout.match(/^i-\d+/gm)).toEqual(ids.slice(50));
    expect(glance.stderr).toContain('the newest 100');
    expect((await cadre('issue', 'list')).stdout.match(/^i-\d+/gm)).toEqual(ids);
  });

  test.each([
    ['--source', 'api', 0, ''],
    ['--source', 'API', 2, 'did you mean "api"'],
    ['--assignee', 'deb', 2, 'did you mean "dev"'],
  ])('an empty list for %s %s ends with status %i', async (flag, name, status, hint) => {
    const config = { sources: [{ name: 'api' }], members: [{ id: 'dev' }] };
    const { cadre } = await scriptedServer((router) =>
      router
        .rpc(IssueService.method.listIssues, () => ({}))
        .rpc(WorkspaceService.method.getWorkspace, () => ({ config })),
    );
    expect(await cadre('issue', 'list', flag, name)).toMatchObject({
      status,
      stderr: expect.stringContaining(hint),
    });
  });

  test("the folder's token goes only to the folder's server", async () => {
    const tokens: unknown[] = [];
    const { address } = await scriptedServer((router) =>
      router.rpc(IssueService.method.getInbox, (_, { requestHeader }) => {
        tokens.push(requestHeader.get('authorization'));
        return {};
      }),
    );
    const dir = await scratchFolder();
    const state = new StateFolder(dir);
    await state.create();
    const token = await state.ensureToken();
    const inbox = () => runWith({ CADRE_URL: address }, 'inbox', '--dir', dir);

    expect((await inbox()).stderr).toContain('set CADRE_TOKEN');
    await state.recordServer({ url: '', grpc: address, workspace: 'acme', pid: process.pid });
    expect((await inbox()).stdout).toBe('Nothing waits for you.\n');
    expect(tokens).toEqual([`Bearer ${token}`]);
  });
});

describe('approve', () => {
  const diff = '@@ -1 +1 @@\r\n-old\r\n+new\x1b[8mhidden\r\n';

  async function gate() {
    const approved: string[] = [];
    let reads = 0;
    const server = await scriptedServer((router) => {
      router.service(IssueService, {
        getIssue: () => ({
          issue: {
            id: 'a1',
            change: { digest: `digest-${++reads}`, diffBlob: 'blob', summary: 'Mends it' },
          },
        }),
        approveIssue: ({ digest }) => (approved.push(digest), { issue: { id: 'a1' } }),
      });
      router.rpc(LogService.method.readBlob, async function* () {
        yield* [diff.slice(0, 9), diff.slice(9)].map((part) => ({ data: Buffer.from(part) }));
      });
    });
    return { ...server, approved };
  }

  test('approves the digest that it showed, and hides nothing of the diff', async () => {
    const { cadre, approved } = await gate();
    const { stdout, stderr } = await cadre('approve', 'a1', '--json');
    expect(JSON.parse(stdout).id).toBe('a1');
    expect(stderr).toMatch(/digest-1[^]*Mends it[^]*\+new\\u001b\[8mhidden/);
    expect(approved).toEqual(['digest-1']);
  });

  test('never puts the current digest in place of an empty one', async () => {
    const { cadre, approved } = await gate();
    await cadre('approve', 'a1', '--digest', '');
    expect(approved).toEqual(['']);
  });

  test('a piped diff is the exact patch', async () => {
    expect((await (await gate()).cadre('issue', 'diff', 'a1')).stdout).toBe(diff);
  });
});

describe('plan accept --file', () => {
  async function accept(content: (shown: string) => string) {
    const accepted: IssueDraft[][] = [];
    const plan = {
      id: 'p1',
      issues: [{ key: 'a', title: 'One', writePaths: ['x'], tier: Tier.PREMIUM }],
    };
    const { cadre } = await scriptedServer((router) =>
      router.service(ChatService, {
        getPlan: () => ({ plan }),
        acceptPlan: ({ issues }) => (accepted.push(issues), { plan }),
      }),
    );
    const file = join(await scratchFolder(), 'plan');
    await writeFile(file, content((await cadre('plan', 'show', 'p1', '--json')).stdout));
    return { ...(await cadre('plan', 'accept', 'p1', '--file', file)), accepted };
  }

  test.each([
    ['what `plan show --json` printed', (shown: string) => shown.replace('One', 'Two')],
    [
      'YAML with a BOM and CRLF',
      () => '\ufeff- key: a\r\n  title: Two\r\n  write_paths: [x]\r\n  tier: Premium\r\n',
    ],
  ])('takes %s', async (_, content) => {
    const edited = { key: 'a', title: 'Two', writePaths: ['x'], tier: Tier.PREMIUM };
    expect((await accept(content)).accepted).toMatchObject([[edited]]);
  });

  test("takes numbers as keys, and a report's `ready`", async () => {
    const text = 'Issues: [{ Key: 1, title: 404 }, { title: Two, blocked-by: [1], ready: no }]';
    expect((await accept(() => text)).accepted).toMatchObject([
      [
        { key: '1', title: '404', backlog: false },
        { blockedBy: ['1'], backlog: true },
      ],
    ]);
  });

  test.each([
    ['issues: []', 'no issues'],
    ['- titel: Two', 'titel'],
    ['- [', 'plan:1: not valid YAML'],
    ['- title: Two\n  check: ! grep old src', 'plan:2: put quotes round'],
  ])('refuses %j', async (text, cause) => {
    expect(await accept(() => text)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
      accepted: [],
    });
  });
});
