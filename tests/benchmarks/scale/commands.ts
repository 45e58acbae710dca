import { execa } from 'execa';
import { CADRE } from '../../support/workspace.js';
import type { Row } from './row.js';
import type { Subjects } from './subjects.js';

const WAITS_ON_A_PERSON = 3;

/** A word in capitals stands for that field of the subject. */
export const COMMANDS: Row[] = [
  command('--help'),
  command('issue list --newest-first --limit 100'),
  command('issue list --search i-77'),
  { ...command('issue list'), name: 'cadre issue list, piped', rounds: 1 },
  command('issue show ID', 'landed'),
  command('issue wait ID', 'landed'),
  command('inbox'),
  command('chat list'),
  command('chat show ID', 'chat'),
  command('plan show ID', 'waitingPlan'),
  command('plan wait ID', 'waitingPlan'),
  command('sources'),
  command('team'),
  command('team sessions'),
  command('usage'),
  command('diary'),
  command('audit replay ID', 'landed'),
  command('audit commit COMMIT', 'landed'),
  command('audit checkpoint'),
  command('token list'),
  command('notify failed'),
  command('workspace list'),
  command('whoami'),
  command('logout'),
  command('model list'),

  command('issue diff ID', 'gated'),
  command('issue log ID', 'gated'),
  command('issue create --title Later --backlog'),
  command('issue comment ID Noted', 'backlog'),
  command('issue unblock ID BLOCKER', 'blocked'),
  command('issue remove-approver ID APPROVER', 'withApprover'),
  command('issue cancel ID', 'backlog'),
  command('issue start ID', 'backlog'),
  command('issue retry ID', 'cancelled'),
  command('issue undo ID', 'gated'),
  command('approve ID', 'gated'),
  command('reject ID --reason No', 'gated'),
  command('undo ID', 'gated'),
  command('ask Hello'),
  command('chat archive ID', 'chat'),
  command('plan accept ID', 'waitingPlan'),
  command('plan refuse ID', 'waitingPlan'),
  command('audit erase ID', 'landed'),
  command('notify test working'),
  command('notify retry ID', 'failedDelivery'),
  command('notify dismiss ID', 'failedDelivery'),
  command('pause', 'running'),
  command('resume', 'paused'),
  command('console'),
  command('token create dana --role viewer'),
  command('token revoke ID', 'token'),
  command('workspace create WORKSPACE', 'newWorkspace'),
  command('workspace update WORKSPACE --max-runs 2', 'idleWorkspace'),
  command('workspace withdraw WORKSPACE --host example.com', 'idleWorkspace'),
  command('workspace archive WORKSPACE', 'idleWorkspace'),
  command('init REPO --dir FOLDER', 'emptyFolder'),
  command('apply'),
  command('team hire tester'),
];

/** These go through the whole log, and so run once. */
export const WHOLE_LOG_COMMANDS: Row[] = [
  command('audit verify'),
  command('audit rebuild'),
  command('audit replay'),
  command('audit export'),
  command('backup FILE', 'backupFile'),
  // It waits for the disk after each commit, which for a large log outlasts all the other rows.
  { ...command('restore FILE --dir FOLDER', 'backupFile'), upTo: 1_000 },
].map((row) => ({ ...row, rounds: 1 }));

export const UNTIMED_COMMANDS = {
  up: 'it runs until it is stopped, and its start is the row `start-up`',
  serve: 'it runs until it is stopped, and `start-up` starts each service',
  migrate: 'it is for a bus that runs apart, and `start-up` makes the same checks',
  try: 'it has a workspace of its own, and its time is that of the model',
  login: "it waits for a person at the company's provider",
  doctor: "its time is that of the runtimes, the sources' hosts and the model hub that it tries",
  'model pull': 'its time is that of the download',
  'model trial': 'it is itself a benchmark, of the model',
};

/** With the real `cadre`: the server's stand-ins would slow a command's start. */
function command(line: string, subject: keyof Subjects = 'nothing'): Row {
  return {
    name: `cadre ${line}`,
    rounds: 3,
    async prepare({ workspace: { dir: cwd, env }, subjects }) {
      const fields: Record<string, unknown> = await subjects[subject]();
      const args = line
        .split(' ')
        .map((word) => (/^[A-Z]+$/.test(word) ? String(fields[word.toLowerCase()]) : word));
      return () =>
        execa(process.execPath, [CADRE, ...args], {
          cwd,
          env,
          stdin: 'ignore',
          stdout: 'ignore',
        }).catch((error) => error.exitCode === WAITS_ON_A_PERSON || Promise.reject(error));
    },
  };
}
