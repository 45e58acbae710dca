import { RunSupervisor } from '@cadre/agents';
import { ReactsTo, type Prompt } from '@cadre/bus';
import { Controller } from '@nestjs/common';
import { Reviews } from './reviews.js';

@Controller()
export class ReviewerHandlers {
  constructor(
    private readonly supervisor: RunSupervisor,
    private readonly reviews: Reviews,
  ) {}

  @ReactsTo('issue')
  onIssue(prompt: Prompt): Promise<void> {
    return this.supervisor.attend(this.reviews, prompt);
  }
}
