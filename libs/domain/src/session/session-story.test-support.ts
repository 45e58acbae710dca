import type { Errand, Plain } from '@cadre/contracts';
import type { Brief, DelegateReport } from '../delegation/delegation.js';
import type { Issue } from '../issue/issue.js';
import type { Setback } from '../runs/run-result.js';
import { aWorkspace, Story, type Settings } from '../scenario.test-support.js';
import { endErrand, receiveBrief } from './mail.js';
import { sessionAggregate, type Session } from './session.js';
import { claimTurn, finishTurn, type Turn } from './turns.js';

type Reported = Extract<Turn, { kind: 'reported' }>;

export function reports(fields: Partial<Reported> = {}): Reported {
  return {
    kind: 'reported',
    outcome: 'done',
    summary: 'It is live.',
    diary: false,
    issues: [],
    for: [],
    ...fields,
  };
}

export function aSession(settings: Settings = {}): SessionStory {
  return new SessionStory(sessionAggregate, 's-deployer', aWorkspace(settings));
}

class SessionStory extends Story<Session> {
  get reports(): DelegateReport[] {
    return this.all('briefsClosed').flatMap((closed) => closed.reports);
  }

  get errands(): Plain<Errand>[] {
    return this.all('errandsPlanned').flatMap(({ errands }) => errands);
  }

  get batches(): string[][] {
    return this.all('turnBegan').map(({ briefs }) => briefs);
  }

  receives(...briefs: Brief[]): this {
    for (const brief of briefs) this.when((session) => receiveBrief(session, brief));
    return this;
  }

  running(): this {
    return this.when((session) => claimTurn(session, this.workspace, 'worker'));
  }

  turn(ending: Turn | Setback): this {
    const run = this.running().state.live?.id;
    if (!run) throw new Error('no turn has started');
    return this.when((session) => finishTurn(session, this.workspace, { run, ending }));
  }

  /** Its errand with that index has come to stand as `issue` does. */
  sees(index: number, issue: { state: Issue }): this {
    const id = this.errands[index]?.id ?? '';
    return this.when((session) => endErrand(session, { ...issue.state, id }));
  }
}
