import { RunSupervisor } from '@cadre/agents';
import { ReactsTo, type Prompt } from '@cadre/bus';
import { Controller } from '@nestjs/common';
import { Executions } from './executions.js';

@Controller()
export class ExecutorHandlers {
  constructor(
    private readonly supervisor: RunSupervisor,
    private readonly executions: Executions,
  ) {}

  @ReactsTo('issue')
  onIssue(prompt: Prompt): Promise<void> {
    return this.supervisor.attend(this.executions, prompt);
  }
}
