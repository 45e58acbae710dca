/** One small question. */
export interface Question {
  readonly system: string;
  /** The user's turns and the model's, by turns, ending with the user's. */
  readonly turns: string[];
  /** The answer's first words, which are not repeated in its text. */
  readonly prefill?: string;
  /** In GBNF. */
  readonly grammar?: string;
  readonly stop?: string[];
  readonly maxTokens: number;
  readonly temperature?: number;
  readonly seed?: number;
}

export interface Answer {
  readonly text: string;
  /** It was cut off at the question's limit. */
  readonly truncated: boolean;
}

/** Refuses with `over_limit` a question that does not fit its context. */
export interface LocalModel {
  ask(question: Question): Promise<Answer>;
}

/** An answer that can only be one of the options. */
export async function choose<Option extends string>(
  model: LocalModel,
  question: Pick<Question, 'system' | 'turns' | 'prefill'>,
  options: readonly Option[],
): Promise<Option> {
  const space = question.prefill ? ' ' : '';
  const { text } = await model.ask({
    ...question,
    grammar: `root ::= ${options.map((option) => JSON.stringify(space + option)).join(' | ')}`,
    maxTokens: Math.max(...options.map((option) => Buffer.byteLength(option))) + 2,
  });
  const chosen = options.find((option) => option === text.trim());
  if (chosen === undefined) throw new Error(`the model answered outside its grammar: ${text}`);
  return chosen;
}

/** A short answer in words. One that ran on is cut back to its last whole sentence. */
export async function prose(model: LocalModel, question: Question): Promise<string> {
  const { text, truncated } = await model.ask(question);
  const whole = (question.prefill ?? '') + text;
  if (!truncated) return whole.trim();
  return (/^.*[.!?](?=\s)/s.exec(whole)?.[0] ?? `${whole}…`).trim();
}
