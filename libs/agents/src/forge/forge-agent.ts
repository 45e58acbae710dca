import type { Bus } from '@cadre/bus';
import type { ForgeRuntime, Plain } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';
import type { Report } from '../report.js';
import type { AgentRuntime, RunContext, RuntimeResult } from '../runtime-port.js';
import { answerBriefs } from './answer-briefs.js';
import { edit } from './edit/edit.js';
import { ForgeQueue } from './forge-queue.js';
import type { LocalModel } from './local-model.js';
import { plan } from './plan.js';
import { QueuedModel } from './queued-model.js';
import { review } from './review.js';
import { summarise } from './summarise.js';

/** The `forge` runtime. A small model cannot follow a long prompt, so it is led through each task. */
export class ForgeAgent implements AgentRuntime {
  constructor(
    private readonly bus: Bus,
    private readonly settings: Plain<ForgeRuntime>,
  ) {}

  async run(context: RunContext): Promise<RuntimeResult> {
    const model = new QueuedModel(new ForgeQueue(this.bus), this.settings.model, context);
    try {
      return { ending: { report: await perform(model, context) }, ...model.usage };
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof Refusal) || error.code === 'unavailable') throw error;
      return { ending: { failure: error.message }, ...model.usage };
    }
  }
}

function perform(model: LocalModel, { task, job, workbench }: RunContext): Promise<Report> {
  switch (task.kind) {
    case 'plan':
      return plan(model, task);
    case 'execute':
      if (!workbench) throw new Error('an execution needs a workbench');
      return edit({ model, job, workbench }, task);
    case 'review':
      return review(model, task);
    case 'brief':
      return answerBriefs(model, task);
    case 'report':
      return summarise(model, task);
  }
}
