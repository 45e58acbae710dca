import { Pool } from 'undici';
import { TestWorkspace, type Server } from '../support/workspace.js';
import { load, pssMb } from './load.js';

const draft = { title: 'Write a part', backlog: true };

/** Issues filed through the API, which wait in the backlog, and the memory of `cadre up` afterwards. */
export async function run() {
  console.log('Issues created');
  console.table({ ...(await measure('JSON', byJson)), ...(await measure('gRPC', byGrpc)) });
}

function byGrpc({ api }: Server) {
  return () => api.issues.createIssue({ draft });
}

function byJson({ api, url, token }: Server) {
  const http = new Pool(url);
  return async () => {
    const { statusCode, body } = await http.request({
      method: 'POST',
      path: '/cadre.v1.IssueService/CreateIssue',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ workspace: api.workspace, draft }),
    });
    const reply = await body.json();
    if (statusCode !== 200) throw new Error(JSON.stringify(reply));
  };
}

async function measure(name: string, client: (server: Server) => () => Promise<unknown>) {
  const workspace = new TestWorkspace();
  workspace.env.CADRE_API_RATE = '0';
  workspace.configure({ sources: { app: { repo: workspace.repository('app').path } } });
  const server = await workspace.up();
  try {
    const create = client(server);
    await load(create, { inFlight: 8, count: 3_000, seconds: 4 });
    const alone = await load(create, { inFlight: 1, count: 300, seconds: 5 });
    const busy = await load(create, { inFlight: 64, count: 10_000, seconds: 15 });
    return {
      [`${name}, alone`]: alone,
      [`${name}, 64 in flight`]: { ...busy, 'PSS MB': pssMb(server.pid!) },
    };
  } finally {
    await server.stop();
    workspace.remove();
  }
}
