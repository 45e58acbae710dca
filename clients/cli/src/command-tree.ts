import type { Command } from 'commander';
import { addApplyCommands } from './commands/apply.js';
import { addAuditCommands } from './commands/audit.js';
import { addChatCommands } from './commands/chat.js';
import { addDecisionCommands } from './commands/decision.js';
import { addIssueCommands } from './commands/issue.js';
import { addLoginCommands } from './commands/login.js';
import { addMachineCommands } from './commands/machine.js';
import { addNotifyCommands } from './commands/notify.js';
import { addPlanCommands } from './commands/plan.js';
import { addRecordCommands } from './commands/records.js';
import { addStartCommands } from './commands/start.js';
import { addTeamCommands } from './commands/team.js';
import { addTokenCommands } from './commands/token.js';
import { addWorkspacesCommands } from './commands/workspaces.js';
import type { Session } from './session.js';

/** Every command, in the order and under the headings of the help. */
export function addCommands(program: Command, session: Session): void {
  addStartCommands(program.commandsGroup('Start:'), session);
  addLoginCommands(program, session);
  addChatCommands(program.commandsGroup('Work:'), session);
  addPlanCommands(program, session);
  addIssueCommands(program, session);
  addDecisionCommands(program.commandsGroup('Decide:'), session);
  addTeamCommands(program.commandsGroup('Manage:'), session);
  addRecordCommands(program, session);
  addApplyCommands(program, session);
  addWorkspacesCommands(program, session);
  addTokenCommands(program, session);
  addNotifyCommands(program, session);
  addAuditCommands(program, session);
  addMachineCommands(program, session);
}
