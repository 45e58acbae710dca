import { ChatService, IssueService } from '@cadre/contracts';
import { Code, ConnectError } from '@connectrpc/connect';
import { expect, test } from 'vitest';
import { scriptedServer } from '../scripted-server.test-support.js';

test('a call past the rate is repeated, no sooner than the server asks', async () => {
  const times: number[] = [];
  const { cadre } = await scriptedServer((router) =>
    router.rpc(IssueService.method.listIssues, () => {
      if (times.push(performance.now()) > 1) return {};
      const trailers = { 'cadre-reason': 'rate_limited', 'grpc-retry-pushback-ms': '500' };
      throw new ConnectError('too many', Code.ResourceExhausted, trailers);
    }),
  );
  expect(await cadre('issue', 'list')).toMatchObject({ status: 0, stdout: 'No issues.\n' });
  expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(500);
});

test("a long chat's pages are put back in order", async () => {
  const { cadre } = await scriptedServer((router) =>
    router.rpc(ChatService.method.getChat, ({ pageToken }) =>
      pageToken
        ? { messages: [{ text: 'one' }] }
        : { messages: [{ text: 'two' }, { text: 'three' }], nextPageToken: '2' },
    ),
  );
  expect(JSON.parse((await cadre('chat', 'show', 'c-1', '--json')).stdout).messages).toMatchObject(
    ['one', 'two', 'three'].map((text) => ({ text })),
  );
});
