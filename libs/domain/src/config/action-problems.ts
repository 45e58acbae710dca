import type { Config, Member, Plain } from '@cadre/contracts';
import { quoted } from './names.js';
import {
  at,
  each,
  hostProblem,
  idCheck,
  variableProblem,
  type Check,
  type ConfigProblem,
} from './problem.js';
import { secretsOf } from './runtime-problems.js';
import { unknownName } from './spelling.js';

export function isDeployer({ role }: Pick<Plain<Member>, 'role'>): boolean {
  return /\bdeployer\b/i.test(role);
}

export function actionProblems(config: Plain<Config>, approverProblem: Check): ConfigProblem[] {
  const nameProblem = idCheck('action');
  const sources = config.sources.map(({ name }) => name);
  const members = config.members.map(({ id }) => id);
  const sharedProblem = sharedSecretCheck(config);
  return each('actions', config.actions, (action) => [
    ...at('name', nameProblem(action.name)),
    ...at(
      'source',
      !sources.includes(action.source) && unknownName('source', action.source, sources),
    ),
    ...at('command', action.command === '' && 'is required'),
    ...each('secrets', action.secrets, (name) => variableProblem(name) ?? sharedProblem(name)),
    ...each('network', action.network, hostProblem),
    ...each('approvers', action.approvers, approverProblem),
    ...each('members', action.members, (id) =>
      members.includes(id) ? undefined : unknownName('member', id, members),
    ),
  ]);
}

/** Set-up runs code that agents wrote, so a source's secret is as good as an agent's. */
function sharedSecretCheck({ runtimes, sources }: Plain<Config>): Check {
  const holders = new Map([
    ...runtimes.flatMap((each) =>
      secretsOf(each).map((name) => [name, `runtime ${quoted(each.name)}`] as const),
    ),
    ...sources.flatMap((each) =>
      each.secrets.map((name) => [name, `source ${quoted(each.name)}`] as const),
    ),
  ]);
  return (name) => {
    const holder = holders.get(name);
    return (
      holder && `${name} is also granted to the ${holder}; give the action a secret of its own`
    );
  };
}
