import type { Answer, LocalModel, Question } from './local-model.js';

/** Gives its answers in order, and keeps the questions. */
export class ScriptedModel implements LocalModel {
  readonly questions: Question[] = [];

  constructor(private readonly answers: (string | Answer)[]) {}

  get prompts(): string[] {
    return this.questions.map((question) => question.turns.join('\n'));
  }

  ask(question: Question): Promise<Answer> {
    const answer = this.answers[this.questions.push(question) - 1];
    if (answer === undefined)
      throw new Error(`no answer is scripted for: ${question.turns.join('\n')}`);
    return Promise.resolve(
      typeof answer === 'string' ? { text: answer, truncated: false } : answer,
    );
  }
}
