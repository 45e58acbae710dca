import { Pool } from 'undici';
import { TestWorkspace } from '../support/workspace.js';
import { load, pssMb } from './load.js';

const draft = { title: 'Write a part', backlog: true };

/** Issues filed through the API, which wait in the backlog, and the memory of `cadre up` afterwards. */
export async function run() {
  const workspace = new TestWorkspace();
  workspace.env.CADRE_API_RATE = '0';
  workspace.configure({ sources: { app: { repo: workspace.repository('app').path } } });
  const { api, url, token, pid, stop } = await workspace.up();
  const http = new Pool(url);
  const byGrpc = () => api.issues.createIssue({ draft });
  const byJson = async () => {
    const { statusCode, body } = await http.request({
      method: 'POST',
      path: '/cadre.v1.IssueService/CreateIssue',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ workspace: api.workspace, draft }),
    });
    const reply = await body.json();
    if (statusCode !== 200) throw new Error(JSON.stringify(reply));
  };
  try {
    const rows: Record<string, object> = {};
    for (const [name, create] of Object.entries({ JSON: byJson, gRPC: byGrpc })) {
      await load(create, { inFlight: 8, count: 3_000, seconds: 4 });
      rows[`${name}, alone`] = await load(create, { inFlight: 1, count: 300, seconds: 5 });
      rows[`${name}, 64 in flight`] = await load(create, {
        inFlight: 64,
        count: 10_000,
        seconds: 15,
      });
    }
    console.log('Issues created');
    console.table(rows);
    console.log(`Memory of cadre up after that: ${pssMb(pid!)} MB PSS`);
  } finally {
    await http.close();
    await stop();
    workspace.remove();
  }
}
