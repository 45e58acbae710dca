import { nameOf, SourceRole, type Member, type Plain, type Runtime } from '@cadre/contracts';
import type { Remark, Task } from '../runtime-port.js';
import { newest, REMARKS_CHARACTERS } from './newest.js';
import { render, shortened } from './templates.js';

export interface PromptInput {
  readonly member: Plain<Member>;
  readonly team: readonly Plain<Member>[];
  readonly task: Task;
  /** The repository's own AGENTS.md. It may be empty. */
  readonly guidelines: string;
  readonly hasTools: boolean;
  readonly guarded: boolean;
  /** What will read the prompt, so that it is trimmed to fit. */
  readonly runtime?: Plain<Runtime> | undefined;
}

/** A low estimate, since code takes more tokens than prose. */
export const CHARACTERS_PER_TOKEN = 3;

const PROMPT_CHARACTERS = 300_000;
const LEAST_REMARKS_CHARACTERS = 2_000;
const LEAST_TEXT_CHARACTERS = 200;
const LATEST_FEEDBACK = 20;

/** The oldest remarks give way first. Then the longest texts are cut, and no brief is dropped. */
export function promptFor(input: PromptInput): string {
  const room = roomOf(input.runtime);
  const view = viewOf(input);
  const all = remarksOf(input.task);
  const draft = (remarksRoom: number, longest?: number): string => {
    const remarks = newest(all, remarksRoom);
    return render('prompt', { ...view, remarks, omitted: all.length - remarks.length }, longest);
  };

  let prompt = draft(REMARKS_CHARACTERS);
  if (prompt.length <= room) return prompt;
  const spare = room - draft(LEAST_REMARKS_CHARACTERS).length;
  const remarksRoom = Math.min(Math.max(spare, LEAST_REMARKS_CHARACTERS), REMARKS_CHARACTERS);
  for (let longest = room; prompt.length > room && longest > LEAST_TEXT_CHARACTERS; longest *= 0.7)
    prompt = draft(remarksRoom, Math.floor(longest));
  return shortened(prompt, room);
}

/** An API model keeps half of its context for the work. */
function roomOf(runtime: Plain<Runtime> | undefined): number {
  if (runtime?.kind.case !== 'api') return PROMPT_CHARACTERS;
  const { contextTokens, maxOutputTokens } = runtime.kind.value;
  return Math.min(
    PROMPT_CHARACTERS,
    Math.floor(((contextTokens - maxOutputTokens) * CHARACTERS_PER_TOKEN) / 2),
  );
}

function viewOf({
  member,
  team,
  task,
  guidelines,
  hasTools,
  guarded,
}: PromptInput): Record<string, unknown> {
  const { id, name, title, role, delegatesTo } = member;
  const reachable = team.filter(
    (other) =>
      other.id !== id &&
      other.owns !== '' &&
      (delegatesTo.length === 0 || delegatesTo.includes(other.id)),
  );
  return {
    ...task,
    ...('feedback' in task && { feedback: task.feedback.slice(-LATEST_FEEDBACK) }),
    ...(task.kind === 'plan' && {
      roster: catalogOf(task.team.filter((other) => other.id !== id)),
      sources: task.sources.map((source) => ({
        ...source,
        role: nameOf(SourceRole, source.role),
        tree: source.tree.join('\n'),
        excerpts: [...source.overview, ...source.matches],
      })),
    }),
    member: { ...member, name: name || id, title: title || role },
    catalog: catalogOf(reachable),
    guidelines: guidelines.trim(),
    hasTools,
    guarded,
  };
}

function catalogOf(members: readonly Plain<Member>[]): string {
  return members.map(({ id, role, owns }) => `- ${id} (${role})${owns && `: ${owns}`}`).join('\n');
}

function remarksOf(task: Task): readonly Remark[] {
  switch (task.kind) {
    case 'plan':
      return task.chat;
    case 'execute':
    case 'review':
      return task.comments;
    case 'brief':
      return task.memory;
    case 'report':
      return [];
  }
}
