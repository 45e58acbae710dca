import { Priority, Tier } from '@cadre/contracts';
import type { Draft } from '@cadre/domain';
import { z } from 'zod';
import { closed, enumWord, flag, respelled, spelledAs, text, texts } from './field-types.js';
import { readText } from './text-file.js';
import { YamlFile } from './yaml-file.js';

const FIELDS = {
  key: text.default(''),
  title: text,
  body: z.string().default(''),
  source: text.default(''),
  assignee: text.default(''),
  labels: texts.default([]),
  write_paths: texts.default([]),
  check: text.default(''),
  blocked_by: texts.default([]),
  approvers: texts.default([]),
  priority: enumWord(Priority).default(Priority.NORMAL),
  tier: enumWord(Tier).default(Tier.ECONOMY),
  backlog: flag.default(false),
  // An orchestrator's report says this in place of `backlog`.
  ready: flag.default(true),
};

const issue = z
  .preprocess((value) => respelled(value, spelledAs(Object.keys(FIELDS))), closed(FIELDS))
  .transform(({ write_paths, blocked_by, backlog, ready, ...rest }): Draft => ({
    ...rest,
    writePaths: write_paths,
    blockedBy: blocked_by,
    backlog: backlog || !ready,
  }));

// An empty list would accept the plan unedited.
const issues = z.array(issue).min(1, { error: 'it lists no issues' });

const plan = z
  .preprocess((value) => respelled(value, spelledAs(['issues'])), z.object({ issues }))
  .transform((each) => each.issues);

/** The issues of an edited plan: a list of them, or anything that has that list as `issues`. */
export async function readPlanFile(file: string): Promise<Draft[]> {
  const yaml = new YamlFile(file, await readText(file, 'plan size'));
  return yaml.read(Array.isArray(yaml.read(z.unknown())) ? issues : plan);
}
