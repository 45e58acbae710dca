import { Refusal } from '@cadre/domain';
import type { Answer, LocalModel, Question } from './local-model.js';

/** Gives its answers in order, less the code that a question has begun, and keeps the questions. */
export class ScriptedModel implements LocalModel {
  readonly questions: Question[] = [];

  constructor(private readonly answers: (string | Answer | Refusal)[]) {}

  get prompts(): string[] {
    return this.questions.map((question) => question.turns.join('\n'));
  }

  ask(question: Question): Promise<Answer> {
    const answer = this.answers[this.questions.push(question) - 1];
    if (answer === undefined)
      throw new Error(`no answer is scripted for: ${question.turns.join('\n')}`);
    if (answer instanceof Refusal) return Promise.reject(answer);
    if (typeof answer !== 'string') return Promise.resolve(answer);
    const begun = question.prefill?.split('\n')[1] ?? '';
    return Promise.resolve({ text: answer.replace(begun, ''), truncated: false });
  }
}
