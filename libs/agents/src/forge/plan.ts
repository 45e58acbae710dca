import { SourceRole } from '@cadre/contracts';
import { clip, oneLine } from '@cadre/domain';
import type { PlannedIssue, Report } from '../report.js';
import type { PlanTask, SourceMap } from '../runtime-port.js';
import { issueBody, mendsCheck, transcript } from './issue-text.js';
import { choose, type LocalModel, prose } from './local-model.js';

const REQUEST_CHARACTERS = 2000;
const QUESTION_FORM =
  /[?？]|^(please )?(what|why|how|where|which|who|is|are|does|do (i|we|you)|explain|describe|list|(tell|show) me)\b|^(hello|hi|hey|thanks|thank you)\W*$/i;
const ASSISTANT = 'You are a helpful assistant.';

/** Given a list to fill, a small model repeats itself. So each part of a plan is a question of its own. */
export async function plan(model: LocalModel, task: PlanTask): Promise<Report> {
  const request = clip(task.request.trim(), REQUEST_CHARACTERS);
  if (await isQuestion(model, request)) {
    return { outcome: 'done', summary: await answer(model, task, request) };
  }

  const sources = inOrder(await sourcesToChange(model, task.sources, request), request);
  if (sources.length === 0) return { outcome: 'failed', summary: 'There is no source to work on.' };
  const { title, criterion } = await describe(model, request);
  const issues = sources.map((source, index): PlannedIssue => ({
    key: source.name,
    title: sources.length > 1 ? `${title} (${source.name})` : title,
    body: issueBody(task.request, criterion, recentChat(task)),
    source: source.name,
    // Each gets the diff of the one before it, and so can use what that added.
    blocked_by: sources.slice(Math.max(0, index - 1), index).map(({ name }) => name),
    // A check that already fails blocks every issue but one that names it as its own.
    check: source.check && mendsCheck(task.request) ? source.check : undefined,
  }));
  return { outcome: 'done', summary: title, plan: { title, issues } };
}

async function isQuestion(model: LocalModel, request: string): Promise<boolean> {
  // Left to itself, a small model calls both "could you fix it?" and "it crashes" questions.
  const plain = request.replace(
    /^(?:can|could|would|will) (?:you|we) (?:please )?(.*?)\??$/is,
    '$1',
  );
  if (!QUESTION_FORM.test(plain)) return false;
  const turns = [`Is this message a question or a command?\n\n"${plain}"`];
  const options = ['question', 'command'];
  return (
    (await choose(model, { system: ASSISTANT, turns, prefill: 'It is a' }, options)) === 'question'
  );
}

function answer(model: LocalModel, task: PlanTask, request: string): Promise<string> {
  const share = 5000 / Math.max(1, task.sources.length);
  const maps = task.sources.map((source) => {
    const excerpts = [...source.matches.slice(0, 2), ...source.overview];
    const files = excerpts.map(({ path, text }) => `${path}:\n${clip(text, 1500)}`);
    const tree = clip(source.tree.join(', '), 500);
    return clip([`Repository ${source.name} has: ${tree}`, ...files].join('\n\n'), share);
  });
  return prose(model, {
    system: 'Answer the question briefly, from the files shown. If they do not tell, say so.',
    turns: [[...maps, recentChat(task), `Question: ${request}`].filter(Boolean).join('\n\n')],
    maxTokens: 200,
  });
}

/** Work is split only where the request itself names several sources. */
async function sourcesToChange(
  model: LocalModel,
  sources: SourceMap[],
  request: string,
): Promise<SourceMap[]> {
  if (sources.length <= 1) return sources;
  const words = new Set(wordsOfRequest(request));
  const named = sources.filter((source) => words.has(source.name.toLowerCase()));
  if (named.length > 0) return named;

  const catalog = sources.map(({ name, matches, tree }) => {
    const paths = new Set([...matches.map((match) => match.path), ...tree]);
    return `${name}: ${clip([...paths].join(', '), 3000 / Math.max(10, sources.length))}`;
  });
  const chosen = await choose(
    model,
    {
      system: 'Say which repository a task belongs to.',
      turns: [
        `Repositories and their files:\n${catalog.join('\n')}\n\nTask: ${request}\n\nWhich repository?`,
      ],
    },
    sources.map((source) => source.name),
  );
  return sources.filter((source) => source.name === chosen);
}

/** As the request orders them, if it does. Otherwise what is used comes before what uses or describes it. */
function inOrder(sources: SourceMap[], request: string): SourceMap[] {
  const text = request.toLowerCase();
  const users = [SourceRole.FRONTEND, SourceRole.MOBILE, SourceRole.DOCS];
  const rank = /\b(then|afterwards|after that)\b/.test(text)
    ? ({ name }: SourceMap): number => wordsOfRequest(text).indexOf(name.toLowerCase())
    : ({ role }: SourceMap): number => users.indexOf(role);
  return sources.toSorted((a, b) => rank(a) - rank(b));
}

function wordsOfRequest(request: string): string[] {
  return request.toLowerCase().match(/[\w-]+(\.[\w-]+)*/g) ?? [];
}

/** It is shown no example, for a small model would borrow the example's words. */
async function describe(
  model: LocalModel,
  request: string,
): Promise<{ title: string; criterion: string }> {
  const turns = [`Request: ${request}\n\nWrite a short title for this request, in the imperative.`];
  const { text, truncated } = await model.ask({
    system: ASSISTANT,
    turns,
    prefill: 'Title: "',
    stop: ['"', '\n'],
    maxTokens: 24,
  });
  const criterion = await prose(model, {
    system: ASSISTANT,
    turns: [...turns, `Title: "${text}"`, 'In one short sentence, when is this work done?'],
    prefill: 'The work is done when',
    stop: ['\n'],
    maxTokens: 60,
  });
  // The title becomes a commit's subject, where a bare name or half a sentence would mislead.
  const title = !truncated && /\S\s+\S/.test(text) ? text.trim() : clip(oneLine(request), 80);
  return { title, criterion };
}

function recentChat({ chat }: PlanTask): string {
  return transcript(chat.slice(-2).map(({ author, text }) => ({ author, text: clip(text, 600) })));
}
