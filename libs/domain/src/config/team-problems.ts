import type { Config, Member, Plain } from '@cadre/contracts';
import { isOrchestrator, orchestratorOf, type Team } from '../team/index.js';
import { quoted } from './names.js';
import { at, each, idCheck, type ConfigProblem } from './problem.js';
import { unknownName } from './spelling.js';

const LINE_LIMITS = { name: 100, title: 240, role: 100, owns: 240, never: 240 } as const;

export function memberProblems({ members, runtimes }: Plain<Config>): ConfigProblem[] {
  const idProblem = idCheck('member');
  const orchestrator = orchestratorOf(members);
  const runtimeNames = runtimes.map(({ name }) => name);
  const managerProblem = managerCheck(members);
  return [
    ...at('members', !orchestrator && 'the team has no orchestrator; give one member the role ceo'),
    ...each('members', members, (member) => [
      ...at('id', idProblem(member.id)),
      ...at(
        'id',
        member.id !== member.id.toLowerCase() && `${quoted(member.id)} must be in lower case`,
      ),
      ...at('role', member.role === '' && 'is required'),
      ...at(
        'role',
        isOrchestrator(member) &&
          member !== orchestrator &&
          `${quoted(orchestrator?.id ?? '')} is the orchestrator already; only one member has the role ceo`,
      ),
      ...at(
        'runtime',
        !runtimeNames.includes(member.runtime) &&
          unknownName('runtime', member.runtime, runtimeNames),
      ),
      ...at('reportsTo', managerProblem(member)),
      ...lineProblems(member),
    ]),
  ];
}

function lineProblems(member: Plain<Member>): ConfigProblem[] {
  return Object.entries(LINE_LIMITS).flatMap(([field, max]) => {
    const text = member[field as keyof typeof LINE_LIMITS];
    const fits = Array.from(text).length <= max && !/\p{Cc}/u.test(text);
    return at(field, !fits && `must be one line of at most ${max} characters`);
  });
}

function managerCheck(members: Team): (member: Plain<Member>) => string | undefined {
  const managerOf = new Map(members.map(({ id, reportsTo }) => [id, reportsTo]));
  return (member) => {
    if (member.reportsTo === '') return undefined;
    if (isOrchestrator(member)) return 'the orchestrator reports to nobody; remove this';
    if (!managerOf.has(member.reportsTo)) {
      return unknownName('member', member.reportsTo, [...managerOf.keys()]);
    }
    const line = new Set<string>();
    let next: string | undefined = member.id;
    for (; next && !line.has(next); next = managerOf.get(next)) line.add(next);
    return next === member.id
      ? `goes round in a circle: ${[...line, next].join(' > ')}`
      : undefined;
  };
}
