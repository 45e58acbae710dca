import { SourceRole, type Config, type Plain } from '@cadre/contracts';
import { quoted } from './names.js';
import {
  at,
  each,
  enumProblem,
  globProblem,
  hostProblem,
  idCheck,
  mountProblem,
  variableProblem,
  type Check,
  type ConfigProblem,
} from './problem.js';

const URL_FORM =
  /^(?:https?|ssh|git):\/\/(?:(?<user>[^/]*)@)?(?:\w[\w.-]*|\[[\da-f:]+\])(?::\d+)?\/\S+$/i;
const SCP_FORM = /^(?:\w[\w.-]*@)?\w[\w.-]*:(?![:-]|\/\/)[^@]+$/;
const TOKEN = /^(gh[a-z]_|github_pat_|glpat-|\w{32,}$)/;
const BAD_BRANCH = /^[-/.]|[\s\p{Cc}~^:?*[\\]|\.\.|@\{|\/[/.]|(\/|\.|\.lock)$/u;

export function sourceProblems(config: Plain<Config>, approverProblem: Check): ConfigProblem[] {
  const nameProblem = idCheck('source');
  const primary = config.sources.find((source) => source.primary);
  const hasForge = config.runtimes.some(({ kind }) => kind.case === 'forge');
  return [
    ...at('sources', config.sources.length === 0 && 'name at least one source'),
    ...each('sources', config.sources, (source) => [
      ...at('name', nameProblem(source.name)),
      ...at('repo', repoProblem(source.repo)),
      ...at(
        'branch',
        BAD_BRANCH.test(source.branch) && `${quoted(source.branch)} is not a branch name`,
      ),
      ...at('role', source.role !== SourceRole.UNSPECIFIED && enumProblem(SourceRole, source.role)),
      ...at(
        'primary',
        source.primary &&
          source !== primary &&
          `${quoted(primary?.name ?? '')} is the primary source already; keep one`,
      ),
      ...at(
        'localOnly',
        source.localOnly && !hasForge && 'needs a runtime of type forge; add one under runtimes',
      ),
      ...at(
        'generated',
        source.regenerate !== '' &&
          source.generated.length === 0 &&
          'list the paths that regenerate may alter',
      ),
      ...each('network', source.network, hostProblem),
      ...each('checkNetwork', source.checkNetwork, hostProblem),
      ...each('secrets', source.secrets, variableProblem),
      ...Object.keys(source.env).flatMap((name) => at('env', variableProblem(name))),
      ...each('mounts', source.mounts, mountProblem),
      ...each('cache', source.cache, cacheProblem),
      ...each('sharedPaths', source.sharedPaths, globProblem),
      ...each('generated', source.generated, globProblem),
      ...each('approvers', source.approvers, approverProblem),
    ]),
  ];
}

function cacheProblem(path: string): string | undefined {
  const unfit = path.split('/').some((part) => /^(\.{0,2}|~)$|\p{Cc}/u.test(part));
  return unfit ? `${quoted(path)} is not a folder inside the home, such as ~/.m2` : undefined;
}

/** The config is kept in the log for good, so it may hold no credential, and no message repeats one. */
export function repoProblem(repo: string): string | undefined {
  if (/\p{Cc}/u.test(repo)) return 'holds a control character';
  if (repo.startsWith('/') || repo.startsWith('file:///') || SCP_FORM.test(repo)) return undefined;

  const url = URL_FORM.exec(repo)?.groups;
  if (!url)
    return 'must be an absolute path or a git URL (https, ssh, git, file or user@host:path)';
  const user = url.user ?? '';
  if (user.includes(':') || TOKEN.test(user) || repo.includes('?')) {
    return "holds a password or token; take it out and use git's credential helper or an SSH key";
  }
  return undefined;
}
