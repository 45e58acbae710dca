import { cp, mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { initWorkspace } from '@cadre/config';
import { Refusal } from '@cadre/domain';
import { probeSandbox } from '@cadre/sandbox';
import { execa } from 'execa';
import type { Api } from '../api/api.js';
import { EXIT } from '../exit-status.js';
import { Follower } from '../follow/follower.js';
import { outcomeExitStatus, outcomeOf } from '../follow/outcome.js';
import { Session } from '../session.js';
import { startLocalStack } from '../stack/local-stack.js';
import { stopSignal } from '../stack/shutdown.js';
import { fields, paragraphs } from '../terminal/layout.js';
import { dim, normal } from '../terminal/style.js';
import type { Terminal, View } from '../terminal/terminal.js';
import { type Outcome, outcomeView } from '../views/plan.js';
import { awaitsDecision } from '../views/waiting.js';
import { consoleNote } from './console.js';
import { present } from './decision.js';
import { pullModel } from './model.js';

// Relative to the bundle in dist/.
const ASSETS = new URL('../assets/', import.meta.url);

// After `npm start` in a clone, the command is not on the user's PATH.
const CADRE = process.env.npm_lifecycle_event === 'start' ? 'node_modules/.bin/cadre' : 'cadre';

interface Trial {
  outcome: Outcome;
  commits: string[];
  repository: string;
  workspace: string;
}

const trialView: View<Trial> = {
  json: ({ outcome, ...rest }) => ({ ...(outcomeView.json(outcome) as object), ...rest }),
  text: ({ outcome, commits, repository, workspace }) =>
    paragraphs(
      outcomeView.text(outcome),
      commits.length > 0
        ? fields({
            Landed: commits.join(', '),
            'See it': `git -C ${repository} show`,
            Next: `${CADRE} init REPO, for a repository of your own`,
          })
        : `Nothing landed. To go on from here: ${CADRE} up --dir ${workspace}`,
    ),
};

/** One request on the sample repository, from plan to report. */
export async function tryCadre(caller: Session): Promise<void> {
  const { terminal } = caller;
  const problem = await probeSandbox();
  if (problem) throw new Refusal('unavailable', problem);
  const model = await pullModel(terminal, '');

  const scratch = await mkdtemp(join(tmpdir(), 'cadre-try-'));
  const [repository, workspace] = [join(scratch, 'basket'), join(scratch, 'sample')];
  await createSample(repository);
  await initWorkspace({ dir: workspace, repos: [repository], user: caller.localUser });
  const { request } = JSON.parse(await readFile(new URL('sample.json', ASSETS), 'utf8')) as {
    request: string;
  };
  terminal.present((about) => `${fields(about)}\n`, {
    Model: model.name,
    Repository: repository,
    Request: request,
  });

  const session = new Session({ dir: workspace }, terminal, caller.env);
  const stack = await startLocalStack(session, await session.folder(), { port: 0, grpcPort: 0 });
  try {
    const outcome = await Promise.race([carryOut(stack.api, terminal, request), stack.failed]);
    const issues = await Promise.all(outcome.plan.children.map((id) => stack.api.issue(id)));
    const commits = issues.map(({ commit }) => commit).filter(Boolean);
    terminal.show(trialView, { outcome, commits, repository, workspace });
    const isLanded = commits.length > 0 && outcomeExitStatus(outcome) === EXIT.ok;
    caller.exitStatus = isLanded ? EXIT.ok : EXIT.failed;
    if (terminal.isInteractive && !terminal.json) {
      const stopped = stopSignal();
      terminal.note(normal, `\n${await consoleNote(stack, session)}`);
      terminal.note(dim, 'Press Ctrl-C to stop.');
      await Promise.race([stopped, stack.failed]);
    }
  } finally {
    await stack.stop();
  }
}

async function carryOut(api: Api, terminal: Terminal, text: string): Promise<Outcome> {
  const follower = await new Follower(api, terminal).begin();
  const { plan } = await api.chats.ask({ text });
  for (;;) {
    const outcome = await follower.until(plan, () => outcomeOf(api, plan));
    const issue = outcome.waiting.find(awaitsDecision);
    const digest = issue && (await present(api, terminal, issue));
    if (!issue || digest === undefined) return outcome;
    await api.issues.approveIssue({ id: issue.id, digest });
  }
}

async function createSample(repository: string): Promise<void> {
  await cp(new URL('sample', ASSETS), repository, { recursive: true });
  // None of the user's own git settings, such as hooks or signing, apply to the sample.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = execa({ cwd: repository, env, extendEnv: false });
  await git`git init --initial-branch=main`;
  await git`git add --all`;
  await git`git -c user.name=Cadre -c user.email=cadre@localhost commit -m ${'Add the basket'}`;
}
