import { AccessRole, type Config, type Plain } from '@cadre/contracts';
import { canonicalUser, quoted } from '../config/names.js';
import { at, enumProblem, refusalOf, type ConfigProblem } from '../config/problem.js';

/** A name in any other spelling would match nobody. */
export function accessProblems({ access }: Plain<Config>): ConfigProblem[] {
  return Object.entries(access).flatMap(([who, role]) => {
    const name = who.replace(/^group:/, '');
    const problem =
      refusalOf(() => canonicalUser(name)) ??
      (canonicalUser(name) === name ? enumProblem(AccessRole, role) : 'must be in lower case');
    return at('access', problem && `${quoted(who)}: ${problem}`);
  });
}
