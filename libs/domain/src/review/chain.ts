import { Autonomy, type Config, type Plain } from '@cadre/contracts';
import { isCodeReviewer, managersOf } from '../team/index.js';
import { distinct } from '../text.js';

type Stage = 'managers' | 'direct manager' | 'code reviewer';
type Case = 'code, reviewer' | 'code, no reviewer' | 'no code';

// prettier-ignore
const TABLE: Record<Exclude<Autonomy, Autonomy.UNSPECIFIED>, Record<Case, Stage[]>> = {
  [Autonomy.LOW]:    { 'code, reviewer': ['managers', 'code reviewer'], 'code, no reviewer': ['managers'],       'no code': ['managers'] },
  [Autonomy.MEDIUM]: { 'code, reviewer': ['code reviewer'],             'code, no reviewer': ['direct manager'], 'no code': ['direct manager'] },
  [Autonomy.HIGH]:   { 'code, reviewer': ['code reviewer'],             'code, no reviewer': [],                 'no code': [] },
};

export interface Work {
  readonly executor: string;
  /** Everyone whose work is in the change, the executor included. */
  readonly executors: readonly string[];
  readonly codeChanged: boolean;
}

export interface ReviewChain {
  readonly members: string[];
  /** The table asks for a manager and there is none. */
  readonly person: boolean;
}

/** Who reviews this? Never anyone who did the work. */
export function reviewChain(
  work: Work,
  config: Pick<Plain<Config>, 'autonomy' | 'members' | 'maxReviewLevels'>,
): ReviewChain {
  const impartial = (id: string): boolean => !work.executors.includes(id);
  const codeReviewer = config.members
    .filter(isCodeReviewer)
    .map(({ id }) => id)
    .filter(impartial)
    .slice(0, 1);
  const managers = managersOf(work.executor, config.members, config.maxReviewLevels).filter(
    impartial,
  );
  const filledBy: Record<Stage, string[]> = {
    managers,
    'direct manager': managers.slice(0, 1),
    'code reviewer': codeReviewer,
  };

  const withCode = codeReviewer.length > 0 ? 'code, reviewer' : 'code, no reviewer';
  const stages = TABLE[config.autonomy || Autonomy.MEDIUM][work.codeChanged ? withCode : 'no code'];
  return {
    members: distinct(stages.flatMap((stage) => filledBy[stage])),
    person: stages.some((stage) => filledBy[stage].length === 0),
  };
}
