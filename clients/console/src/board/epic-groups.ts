import type { Issue } from '@cadre/contracts';

export type ColumnRow =
  | { kind: 'heading'; key: string; epic: string }
  | { kind: 'issue'; key: string; issue: Issue; isNested: boolean };

/** A column's issues with each epic's together, under the epic's card or else a heading. */
export function groupedByEpic(issues: readonly Issue[]): ColumnRow[] {
  const groups = new Map<string, Issue[]>();
  for (const issue of issues) {
    const root = issue.parent || issue.id;
    const group = groups.get(root) ?? [];
    groups.set(root, group);
    group.push(issue);
  }
  return [...groups].flatMap(([root, group]): ColumnRow[] => {
    const head = group.find(({ id }) => id === root);
    return [
      head
        ? { kind: 'issue', key: root, issue: head, isNested: false }
        : { kind: 'heading', key: `under ${root}`, epic: root },
      ...group
        .filter((issue) => issue !== head)
        .toReversed()
        .map((issue) => ({ kind: 'issue' as const, key: issue.id, issue, isNested: true })),
    ];
  });
}
