import type { LocalModel, Question } from '@cadre/agents';
import { Refusal } from '@cadre/domain';
import type { EditTask } from './tasks.js';

/**
 * The right file and the request. The reply is begun with the file's first word, without which a
 * small model writes remarks such as "existing code" in place of the code.
 */
function plainPrompt({ path, files, request, language }: EditTask): Question {
  const [opening, content] = [`\`\`\`${language}\n`, files[path]!];
  return {
    system:
      'You are an expert programmer. Make the change that the task asks for, and keep everything else as it is.',
    turns: [
      `${opening}${content}\`\`\`\n\nTask: ${request}\n\nWrite the complete code again with this change made.`,
    ],
    prefill: opening + firstWord(content),
    stop: ['\n```'],
    // About a quarter more than the file itself.
    maxTokens: Math.ceil(content.length / 2.5) + 150,
  };
}

/** The text is undefined when the file and its rewrite do not fit the model's context. */
export async function askPlainly(model: LocalModel, task: EditTask) {
  // This warms the engine up, and clears what it and its drafting kept from the last file.
  await model.ask({ system: 'Be brief.', turns: ['Hello'], maxTokens: 1 });
  const since = performance.now();
  const answer = await model.ask(plainPrompt(task)).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'over_limit') throw error;
  });
  return {
    text: answer ? `${firstWord(task.files[task.path]!)}${answer.text}\n` : undefined,
    seconds: (performance.now() - since) / 1000,
  };
}

function firstWord(content: string) {
  return /^\S*/.exec(content)![0];
}
