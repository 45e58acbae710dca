import { clip } from '@cadre/domain';
import type { LocalModel } from '../local-model.js';
import { withExport } from './exports.js';
import type { Guess } from './guesses.js';
import { mendImports } from './imports.js';
import { inventedIn } from './invented.js';
import type { Clues } from './places.js';
import { rewrite } from './rewrite.js';
import { surroundings } from './surroundings.js';
import type { TextFile } from './text-file.js';

export interface Edit {
  readonly file: TextFile;
  readonly content: string;
}

export interface Try extends Clues {
  readonly related: TextFile[];
  /** The diffs of the blockers in other sources. */
  readonly elsewhere: string[];
  /** Each number gives another try. */
  readonly variation: number;
}

/** The edits of one try, or why there are none. */
export async function propose(
  model: LocalModel,
  guess: Guess,
  attempt: Try,
): Promise<Edit[] | string> {
  const { task, failure, variation } = attempt;
  const elsewhere = attempt.elsewhere.map(addedLines).filter(Boolean);
  let { related } = attempt;
  const edits: Edit[] = [];
  for (const { file, regions } of guess) {
    let written = file;
    // From the bottom up, so that the regions above stay where they are.
    for (const region of regions.toSorted((a, b) => b.start - a.start)) {
      const result = await rewrite(model, written, region, {
        task,
        failure,
        background: [...surroundings(written, region, task, related), ...elsewhere],
        temperature: variation === 0 ? 0 : 0.7,
        seed: variation,
      });
      if (typeof result === 'string') return result;
      // Half of what was asked for would pass for all of it.
      if (result.content === written.content) return `it changed nothing in ${file.path}`;
      written = result;
    }
    for (const region of regions) {
      if (region.kind === 'new function' && !region.example.owner)
        written = withExport(written, region.name);
    }
    related = related.filter(({ path }) => path !== file.path);
    written = mendImports(file, written, related);
    const invented = inventedIn(file, written, task);
    if (invented) return `it called ${invented}, which does not exist`;
    edits.push({ file, content: written.content ?? '' });
    related = [written, ...related];
  }
  return edits;
}

function addedLines(diff: string): string {
  return clip((diff.match(/(?<=^\+)(?!\+\+ ).*/gm) ?? []).join('\n'), 1200);
}
