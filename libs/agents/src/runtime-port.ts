import type { CheckResult, Member, Plain, SourceRole } from '@cadre/contracts';
import type { Job } from '@cadre/sandbox';
import type { z } from 'zod';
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
  /** The issues that ended blocked or cancelled. */
  readonly undone: string[];
}

export interface BriefFacts {
  readonly id: string;
  readonly from: string;
  readonly text: string;
  /** The issue that it belongs to, and the sender's work on it so far. Either may be empty. */
  readonly issue: string;
  readonly diff: string;
}

/** A turn of a member's session. */
export interface BriefTask {
  readonly kind: 'brief';
  /** This turn's batch, in the order of arrival. */
  readonly briefs: BriefFacts[];
  /** Other briefs that the member holds, which wait on delegates, issues or an action. */
  readonly held: BriefFacts[];
  /** Earlier briefs and its reports on them, oldest first. */
  readonly memory: Remark[];
  /** The actions that it may ask for. */
  readonly actions: { readonly name: string; readonly source: string; readonly command: string }[];
  readonly sources: string[];
}

/** What came of the member's delegating so far. Each is absent when it would be empty. */
export interface DelegationFacts {
  readonly reports?: {
    readonly from: string;
    readonly for: string[];
    readonly outcome: string;
    readonly summary: string;
  }[];
  readonly refusals?: { readonly to: string; readonly code: string; readonly detail: string }[];
  /** Members whose reports are still to come. */
  readonly waitingOn?: string[];
}

export type Task = (PlanTask | ExecuteTask | ReviewTask | ReportTask | BriefTask) & DelegationFacts;

/** One of Cadre's own tools. A `Refusal` that it throws is the tool's answer to the agent. */
export interface CadreTool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly input: Input;
  call(input: z.infer<Input>): Promise<string>;
}

/** Judges the tools that touch source, a shell or the network. Cadre's own tools never need it. */
export interface Guard {
  /** When true, the run is to be offered no such tool at all. */
  readonly refusing: boolean;
  /** Asked before each use. The text, a refusal or advice, is for the agent to read. It may be empty. */
  judge(tool: string): Promise<{ readonly allowed: boolean; readonly text: string }>;
}

/** All that a run has used so far. What is unknown is left out. */
export interface Spending {
  readonly inputTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
  readonly costUsd?: number | undefined;
}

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
  readonly tools: readonly CadreTool[];
  /** What the agent last gave the `report` or `delegate` tool. It counts as its report line. */
  readonly reported: () => Report | undefined;
  readonly guard: Guard;
  /** Takes the totals whenever they grow. Past a cap it aborts `signal` before it returns. */
  readonly meter: (spent: Spending) => void;
  /** The same for runs that carry on one member's line of work, whose agent session may be resumed. */
  readonly conversation: string;
  /** Shows text to watchers and keeps it in the transcript. A job's steps do so by themselves. */
  readonly say: (text: string) => void;
}

/** A rate limit or a failed login: no run on this runtime can work for now. */
export interface Outage {
  readonly cause: string;
  /** When the provider says that it resets, in milliseconds since 1970. */
  readonly until?: number | undefined;
}

export interface RuntimeResult extends Spending {
  /** What the member reported, or why there is no report. */
  readonly ending:
    { readonly report: Report } | { readonly failure: string } | { readonly outage: Outage };
  readonly model?: string | undefined;
}

/**
 * What does a member's thinking. It rejects only when the fault is not the member's: with the
 * signal's reason, or with an `unavailable` refusal. Such a run uses up no attempt.
 */
export interface AgentRuntime {
  run(context: RunContext): Promise<RuntimeResult>;
}
