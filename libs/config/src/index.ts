export { hireMember } from './hire-member.js';
export { initWorkspace, type InitResult } from './init-workspace.js';
export { inspectSource } from './inspect-source.js';
export { readPlanFile } from './plan-file.js';
export { installHint } from './runtime-presets.js';
export { loadTeam } from './team-folder.js';
export { loadWorkspaceFolder, type Workspace } from './workspace-folder.js';
