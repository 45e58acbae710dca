import { Priority, Tier, valueOf } from '@cadre/contracts';
import { EMPTY_DRAFT, type Draft } from '@cadre/domain';
import type { PlannedIssue } from './report.js';

/** An issue as a report words it, in the log's form. */
export function draftOf(issue: PlannedIssue): Draft {
  return {
    ...EMPTY_DRAFT,
    key: String(issue.key),
    title: issue.title,
    body: issue.body,
    source: issue.source ?? '',
    assignee: issue.assignee ?? '',
    labels: issue.labels ?? [],
    writePaths: issue.write_paths ?? [],
    check: issue.check ?? '',
    blockedBy: (issue.blocked_by ?? []).map(String),
    priority: valueOf(Priority, issue.priority ?? '') ?? Priority.NORMAL,
    tier: valueOf(Tier, issue.tier ?? '') ?? Tier.ECONOMY,
    backlog: issue.ready === false,
  };
}
