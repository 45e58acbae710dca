import type { InitResult } from '@cadre/config';
import {
  type Member,
  nameOf,
  type Plain,
  SourceRole,
  type SourceSummary,
  SourceSummarySchema,
} from '@cadre/contracts';
import {
  excerpt,
  facts,
  fields,
  lines,
  paragraphs,
  section,
  table,
  words,
} from '../terminal/layout.js';
import { bold, dim, yellow } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { messageJson } from './message-json.js';

export const sourcesView: View<SourceSummary[]> = {
  json: (sources) => sources.map((source) => messageJson(SourceSummarySchema, source, ['hire'])),
  text: (sources) => paragraphs(...sources.map(sourceText)) || 'No sources.',
};

function sourceText(source: SourceSummary): string {
  return lines(
    `${bold(source.name)}  ${dim(words(source.repo, source.branch && `(${source.branch})`))}`,
    fields({
      Role: nameOf(SourceRole, source.role),
      Evidence: source.evidence.join('; '),
      Owners: source.owners.join(', ') || yellow('none'),
      Support: source.support.join(', '),
      Next: source.hire && `cadre team hire ${source.hire}`,
    }),
  );
}

export const teamView: View<Plain<Member>[]> = {
  json: (members) =>
    members.map(({ id, name, title, role, runtime, reportsTo, owns, never, delegatesTo }) => ({
      ...{ id, name, title, role, runtime, owns, never, delegatesTo },
      reportsTo: reportsTo || null,
    })),
  text: (members) =>
    table(
      ['Id', 'Role', 'Runtime', 'Reports to', 'Owns'],
      members.map(({ id, role, runtime, reportsTo, owns }) => {
        return [id, role, runtime, reportsTo, excerpt(owns, 72)];
      }),
    ).trim() || 'No members. Hire one with: cadre team hire ROLE',
};

export function initView(upCommand: string): View<InitResult> {
  return {
    json: ({ name, sources, hired, written }) => ({
      workspace: name,
      sources: sources.map((source) => ({ ...source, role: nameOf(SourceRole, source.role) })),
      hired: hired.map(({ id }) => id),
      written,
    }),
    text: ({ name, sources, hired }) =>
      paragraphs(
        `Wrote cadre.yaml for the workspace ${bold(name)}.`,
        ...sources.map((source) =>
          section(
            source.name,
            fields({
              Role: facts(
                nameOf(SourceRole, source.role),
                dim(excerpt(source.evidence.join('; '), 100)),
              ),
              Branch: source.branch,
              'Set-up': source.setup,
              Check: source.check || yellow('none found; name one in cadre.yaml'),
            }),
          ),
        ),
        fields({ Hired: hired.map(({ id }) => id).join(', '), Next: upCommand }),
      ),
  };
}
