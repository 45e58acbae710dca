import type { Root } from 'mdast';
import { findAndReplace } from 'mdast-util-find-and-replace';

const ISSUE_ID = /(?<![\w/-])[ie]-[a-z0-9]{6}(?:-[a-z0-9]+)*(?![\w-])/g;

/** A remark plugin that makes each issue's id a link to it. */
export function linkIssues(): (tree: Root) => void {
  return (tree) =>
    findAndReplace(
      tree,
      [
        ISSUE_ID,
        (id: string) => ({
          type: 'link',
          url: `/issues/${id}`,
          children: [{ type: 'text', value: id }],
        }),
      ],
      { ignore: ['link', 'linkReference'] },
    );
}
