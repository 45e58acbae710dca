// Files an issue, watches it, and approves its change.
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import type { GetIssueResponse__Output as Shown } from './gen/cadre/v1/GetIssueResponse.js';
import type { WatchEventsResponse__Output as Watched } from './gen/cadre/v1/WatchEventsResponse.js';
import type { ProtoGrpcType as IssueProtos } from './gen/issue_service.js';
import type { ProtoGrpcType as LogProtos } from './gen/log_service.js';

const { CADRE_URL: url = '', CADRE_TOKEN: token, CADRE_WORKSPACE: workspace } = process.env;
const [title, body] = process.argv.slice(2);

const protos = loadSync(['cadre/v1/issue_service.proto', 'cadre/v1/log_service.proto'], {
  includeDirs: [fileURLToPath(new URL('../../../../proto', import.meta.url))],
  longs: String,
  enums: String,
  defaults: true,
  oneofs: true,
});
const { v1 } = (grpc.loadPackageDefinition(protos) as unknown as IssueProtos & LogProtos).cadre;
const address = url.replace('https://', '');
const security = address === url ? grpc.credentials.createInsecure() : grpc.credentials.createSsl();
const issues = new v1.IssueService(address, security);
const log = new v1.LogService(address, security);
const auth = new grpc.Metadata();
auth.set('authorization', `Bearer ${token}`);

function call<Reply>(send: (done: grpc.requestCallback<Reply>) => void): Promise<Reply> {
  return new Promise((resolve, reject) =>
    send((error, reply) => (error ? reject(error) : resolve(reply!))),
  );
}

// Once its first response is here, the watch misses nothing.
const watch = log.WatchEvents({ workspace }, auth);
const responses: AsyncIterableIterator<Watched> = watch[Symbol.asyncIterator]();
await responses.next();

const draft = { title, body };
const { issue: filed } = await call<Shown>((done) =>
  issues.CreateIssue({ workspace, draft, idempotencyKey: randomUUID() }, auth, done),
);
const { id } = filed!;

for await (const { commit } of responses) {
  if (commit?.aggregateId !== id) continue;
  for (const event of commit.events) console.log(id, event.kind);

  const { issue } = await call<Shown>((done) => issues.GetIssue({ workspace, id }, auth, done));
  const { status, waiting, change } = issue!;
  if (waiting?.reason === 'REASON_APPROVAL' && waiting.needsPerson) {
    const digest = change?.digest;
    const approval = { workspace, id, digest, idempotencyKey: digest };
    await call<Shown>((done) => issues.ApproveIssue(approval, auth, done));
  }
  if (['STATUS_DONE', 'STATUS_BLOCKED', 'STATUS_CANCELLED'].includes(status)) {
    console.log(id, status);
    process.exit(status === 'STATUS_DONE' ? 0 : 1);
  }
}
