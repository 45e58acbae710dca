import { readFile, stat } from 'node:fs/promises';
import { fromJson, type JsonObject } from '@bufbuild/protobuf';
import { type IssueDraft, IssueDraftSchema } from '@cadre/contracts';
import { enforceLimit, messageOf, Refusal } from '@cadre/domain';
import { parse } from 'yaml';

/** The issues of an edited plan: a list of them, or anything that has that list as `issues`. */
export async function readPlanFile(file: string): Promise<IssueDraft[]> {
  try {
    enforceLimit('plan size', (await stat(file)).size);
    const plan = parse(new TextDecoder().decode(await readFile(file))) as {
      issues?: unknown;
    } | null;
    const issues = Array.isArray(plan) ? plan : plan?.issues;
    // An empty list would accept the plan unedited.
    if (!Array.isArray(issues) || issues.length === 0) throw new Error('it lists no issues');
    return issues.map(draftOf);
  } catch (error) {
    throw new Refusal('invalid', `${file}: ${messageOf(error).replace(/:?\n[^]*/, '')}`);
  }
}

function draftOf(issue: JsonObject): IssueDraft {
  const json = { ...issue };
  for (const key of ['priority', 'tier']) {
    const word = json[key];
    if (typeof word === 'string') json[key] = `${key}_${word}`.toUpperCase();
  }
  return fromJson(IssueDraftSchema, json);
}
