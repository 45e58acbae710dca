import { type Issue, IssueService } from '@cadre/contracts';
import { type ReactNode, useState } from 'react';
import { useCommand } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';
import { Button } from '../ui/button.js';
import { Composer } from '../ui/composer.js';
import { count } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Message } from '../ui/message.js';
import { MentionField } from './mention-field.js';

const PAGE = 50;

export function Comments({ issue: { id, comments } }: { issue: Issue }): ReactNode {
  const { mutateAsync } = useCommand(IssueService.method.commentOnIssue);
  const [hidden, setHidden] = useState(Math.max(0, comments.length - PAGE));
  return (
    <div className="stack comments">
      {comments.length === 0 && <p className="muted">Nobody has commented.</p>}
      {hidden > 0 && (
        <Button onClick={() => setHidden(Math.max(0, hidden - PAGE))}>
          {count(hidden, 'earlier comment')}
        </Button>
      )}
      {comments.slice(hidden).map(({ author, text, time }, index) => (
        <Message key={hidden + index} author={author} time={time}>
          <Markdown text={text} />
        </Message>
      ))}
      {useViewer().may('commentOnIssue') && (
        <Composer
          verb="Comment"
          keptAs={`Comment ${id}`}
          hint="A mention makes a member the next to act."
          send={(text) => mutateAsync({ id, text })}
        >
          <MentionField label="Comment" />
        </Composer>
      )}
    </div>
  );
}
