import { messageOf } from '@cadre/domain';
import { z } from 'zod';

export const REPORT_MARK = '⟦report⟧';
const NAMED_PROBLEMS = 10;

const words = z.array(z.string()).nullish();
const ids = z.union([z.array(z.string()), z.string()]).nullish();

export const plannedIssue = z.object({
  key: z.union([z.string(), z.number()]),
  title: z.string(),
  body: z.string().default(''),
  source: z.string().nullish(),
  assignee: z.string().nullish(),
  labels: words,
  write_paths: words,
  check: z.string().nullish(),
  blocked_by: z.array(z.union([z.string(), z.number()])).nullish(),
  priority: z.enum(['low', 'normal', 'high']).nullish(),
  tier: z.enum(['economy', 'premium']).nullish(),
  ready: z.boolean().nullish(),
  for: ids,
});

// What a report says of files and tests is only a claim: the diff and the check are the facts.
export const reportSchema = z.object({
  outcome: z.enum(['done', 'partial', 'blocked', 'failed', 'question', 'delegated', 'action']),
  summary: z.string().default(''),
  verdict: z.enum(['approve', 'request_changes']).nullish(),
  plan: z.object({ title: z.string().default(''), issues: z.array(plannedIssue) }).nullish(),
  files: z.array(z.unknown()).optional().catch(undefined),
  comment: z.string().nullish(),
  delegate: z.array(z.object({ to: z.string(), brief: z.string() })).nullish(),
  issues: z.array(plannedIssue).nullish(),
  action: z.string().nullish(),
  for: ids,
  diary: z.boolean().nullish(),
});

export type Report = z.infer<typeof reportSchema>;
export type PlannedIssue = z.infer<typeof plannedIssue>;

/** Reads the last line of a run's output that starts with the mark. */
export function parseReport(output: string): { report: Report } | { failure: string } {
  const line = output.split(/\r\n?|\n/).findLast((text) => text.startsWith(REPORT_MARK));
  if (line === undefined) return { failure: `it printed no line that starts with ${REPORT_MARK}` };
  try {
    const parsed = reportSchema.safeParse(JSON.parse(line.slice(REPORT_MARK.length)));
    if (parsed.success) return { report: parsed.data };
    const issues = parsed.error.issues.slice(0, NAMED_PROBLEMS);
    return { failure: `its report is not valid: ${z.prettifyError({ issues })}` };
  } catch (error) {
    return { failure: `its report is not JSON: ${messageOf(error)}` };
  }
}
