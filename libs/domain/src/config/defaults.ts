import { Autonomy, RiskLevel, SandboxMode, type Config, type Plain } from '@cadre/contracts';

const MINUTE = 60_000;

export const DEFAULT_SETTINGS: Readonly<Plain<Config>> = {
  autonomy: Autonomy.MEDIUM,
  approvers: [],
  approverRules: [],
  requesterMayApprove: true,
  planApproval: false,
  sandbox: SandboxMode.AUTO,
  sources: [],
  runtimes: [],
  members: [],
  localRuntime: '',
  maxLocalRisk: RiskLevel.MEDIUM,
  requireApprovalForLocal: false,
  premiumFallback: true,
  sensitivePaths: [],
  sensitiveWords: [],
  maxReviewLevels: 3,
  maxRounds: 2,
  remindAfterMs: 24 * 60 * MINUTE,
  maxParallel: 8,
  maxAttempts: 2,
  runTimeoutMs: 30 * MINUTE,
  idleTimeoutMs: 5 * MINUTE,
  setupTimeoutMs: 20 * MINUTE,
  checkTimeoutMs: 30 * MINUTE,
  checkRetries: 1,
};
