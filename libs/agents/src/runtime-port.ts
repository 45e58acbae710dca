import type { CheckResult, Member, Plain, SourceRole } from '@cadre/contracts';
import type { Job } from '@cadre/sandbox';
import type { Report } from './report.js';

/** What an orchestrator knows of a source. Every part is bounded. */
export interface SourceMap {
  readonly name: string;
  readonly role: SourceRole;
  readonly primary: boolean;
  readonly check: string;
  readonly owners: string[];
  readonly tree: string[];
  /** Manifests and the README. */
  readonly overview: Excerpt[];
  /** The files that best match the request, best first. */
  readonly matches: Excerpt[];
}

export interface Excerpt {
  readonly path: string;
  readonly text: string;
}

export interface Remark {
  readonly author: string;
  readonly text: string;
}

export interface IssueFacts {
  readonly id: string;
  readonly title: string;
  readonly body: string;
  readonly writePaths: string[];
}

export interface PlanTask {
  readonly kind: 'plan';
  readonly request: string;
  /** The chat before the request, oldest first. */
  readonly chat: Remark[];
  readonly team: Plain<Member>[];
  readonly sources: SourceMap[];
  /** What was wrong with the last plan. */
  readonly feedback: string[];
}

export interface ExecuteTask {
  readonly kind: 'execute';
  readonly issue: IssueFacts;
  readonly comments: Remark[];
  /** Causes of failed attempts, requested changes and guidance, oldest first. */
  readonly feedback: string[];
  /** What its blockers in other sources did, and its own earlier change where that no longer fits. */
  readonly background: {
    readonly title: string;
    readonly summary: string;
    readonly diff: string;
  }[];
  /** The command that will judge the change. Empty for none. */
  readonly check: string;
}

export interface ReviewTask {
  readonly kind: 'review';
  /** A stage of the review chain, a decision at the gate, or an answer to a mention before there is a change. */
  readonly purpose: 'review' | 'approval' | 'answer';
  readonly issue: IssueFacts;
  readonly comments: Remark[];
  readonly feedback: string[];
  /** Whose work it is. */
  readonly author: string;
  readonly summary: string;
  readonly diff: string;
  readonly check?: Plain<CheckResult> | undefined;
}

export interface ReportTask {
  readonly kind: 'report';
  readonly request: string;
  /** What the log says happened. The chat gets it below the summary. */
  readonly facts: string;
}

export type Task = PlanTask | ExecuteTask | ReviewTask | ReportTask;

/** The checkout of an execution, for a runtime that has no tools of its own. */
export interface Workbench {
  /** The checkout's paths that best match the text, best first. */
  relevantFiles(text: string): Promise<string[]>;
  /** Whether the issue's write paths allow changing this file. */
  mayWrite(path: string): boolean;
  /** Runs the task's check on the files as they are, and undoes what it wrote. Undefined with no check. */
  check(): Promise<Plain<CheckResult> | undefined>;
}

export interface RunContext {
  readonly member: Plain<Member>;
  readonly task: Task;
  /** The task as one text, for a model that takes it whole. */
  readonly prompt: string;
  readonly job: Job;
  /** Present for an execution. */
  readonly workbench?: Workbench | undefined;
  readonly timeoutMs: number;
  readonly idleTimeoutMs: number;
  readonly signal: AbortSignal;
  /** Shows text to watchers and keeps it in the transcript. A job's steps do so by themselves. */
  readonly say: (text: string) => void;
}

export interface RuntimeResult {
  /** What the member reported, or why there is no report. */
  readonly ending: { readonly report: Report } | { readonly failure: string };
  readonly model?: string | undefined;
  readonly inputTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
  readonly costUsd?: number | undefined;
}

/**
 * What does a member's thinking. It rejects only when the fault is not the member's: with the
 * signal's reason, or with an `unavailable` refusal. Such a run uses up no attempt.
 */
export interface AgentRuntime {
  run(context: RunContext): Promise<RuntimeResult>;
}
