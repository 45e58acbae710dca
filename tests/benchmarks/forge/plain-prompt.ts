import type { LocalModel, Question } from '@cadre/agents';
import { Refusal } from '@cadre/domain';
import type { EditTask } from './tasks.js';

/** The file and the request, with the reply begun for the model. It is told which file to change. */
export function plainPrompt({ path, files, request, language }: EditTask): Question {
  const [opening, content] = [`\`\`\`${language}\n`, files[path]!];
  return {
    system: 'You are an expert programmer.',
    turns: [
      `${path}:\n${opening}${content}\`\`\`\n\nTask: ${request}\n\nWrite the whole of ${path} with this change made.`,
    ],
    prefill: opening,
    stop: ['\n```'],
    // About a quarter more than the file itself.
    maxTokens: Math.ceil(content.length / 2.5) + 150,
  };
}

/** The text is undefined when the file and its rewrite do not fit the model's context. */
export async function askPlainly(model: LocalModel, task: EditTask) {
  const since = performance.now();
  const answer = await model.ask(plainPrompt(task)).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'over_limit') throw error;
  });
  return {
    text: answer ? `${answer.text}\n` : undefined,
    seconds: (performance.now() - since) / 1000,
  };
}
