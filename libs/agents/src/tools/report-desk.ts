import { enforceLimit } from '@cadre/domain';
import { z } from 'zod';
import { plannedIssue, reportSchema, type PlannedIssue, type Report } from '../report.js';
import type { CadreTool, Task } from '../runtime-port.js';
import { tool } from './tool.js';

const BRIEF = z.object({
  to: z.string().describe("A member's id"),
  brief: z.string().describe('All that the member needs to know'),
});

/** The tools whose effect is part of a run's report, and so is recorded whole when the run ends, or not at all. */
export class ReportDesk {
  readonly tools: CadreTool[];
  private given?: Report;
  private readonly briefs: NonNullable<Report['delegate']> = [];
  private readonly issues: PlannedIssue[] = [];

  constructor(private readonly kind: Task['kind']) {
    const report = tool(
      'report',
      'Ends your run with its report: the same object as on the report line. Stop once you have called it.',
      reportSchema,
      (given) => {
        this.given = given;
        return 'Your report is noted. End your turn now.';
      },
    );
    const delegate = tool(
      'delegate',
      'Hands a brief to another member. It is sent when your turn ends, and you are woken with the report.',
      BRIEF,
      (asked) => {
        this.briefs.push(asked);
        return 'It is sent when your turn ends. Delegate more if you must, then end your turn.';
      },
    );
    const fileIssue = tool(
      'file_issue',
      'Adds an issue to your report. All are filed together when your turn ends.',
      plannedIssue,
      (issue) => {
        enforceLimit('issues in a plan', this.issues.push(issue));
        return `Added under the key ${issue.key}.`;
      },
    );
    this.tools = [report, delegate, ...(kind === 'plan' || kind === 'brief' ? [fileIssue] : [])];
  }

  /** What the tools alone amount to. */
  get report(): Report | undefined {
    return (
      this.given ?? (this.briefs.length > 0 ? { outcome: 'delegated', summary: '' } : undefined)
    );
  }

  /** The run's report, with what it asked for through the tools. */
  complete(report: Report): Report {
    if (this.briefs.length > 0) {
      const inReport = (report.delegate ?? []).filter(
        (own) => !this.briefs.some(({ to, brief }) => to === own.to && brief === own.brief),
      );
      return { ...report, outcome: 'delegated', delegate: [...this.briefs, ...inReport] };
    }
    if (this.issues.length === 0) return report;
    const withFiled = (own: readonly PlannedIssue[]): PlannedIssue[] => [
      ...this.issues.filter(({ key }) => !own.some((each) => each.key === key)),
      ...own,
    ];
    return this.kind === 'plan'
      ? {
          ...report,
          plan: { title: report.plan?.title ?? '', issues: withFiled(report.plan?.issues ?? []) },
        }
      : { ...report, issues: withFiled(report.issues ?? []) };
  }
}
