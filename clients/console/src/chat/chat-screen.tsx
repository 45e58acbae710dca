import './chat.css';
import { ChatService } from '@cadre/contracts';
import { orchestratorOf } from '@cadre/domain';
import { MessagesSquare, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { moreOf, usePages } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';
import { Badge } from '../ui/badge.js';
import { BackLink } from '../ui/back-link.js';
import { Empty, Loaded } from '../ui/notice.js';
import { Time } from '../ui/time.js';
import { Scroller, VirtualList } from '../ui/virtual-list.js';
import { AskForm, Thread } from './thread.js';

const NEW = 'new';

export default function ChatScreen({ id }: { id: string | undefined }): ReactNode {
  const { may } = useViewer();
  const pages = usePages(ChatService.method.listChats, {});
  const chats = pages.data?.pages.flatMap((page) => page.chats) ?? [];
  return (
    <div className="split" data-open={id !== undefined}>
      <title>Chat · Cadre</title>
      <div className="pane">
        <div className="bar">
          <h1>Chat</h1>
          {may('ask') && (
            <Link className="button end" href={`/chats/${NEW}`}>
              <SquarePen /> New chat
            </Link>
          )}
        </div>
        <Scroller label="Chats" className="chat-list">
          <Loaded query={pages}>
            {() => chats.length === 0 && <p className="group-title">No chats yet.</p>}
          </Loaded>
          <VirtualList items={chats} rowHeight={60} keyOf={(chat) => chat.id} onEnd={moreOf(pages)}>
            {(chat) => (
              <Link
                className="entry"
                href={`/chats/${chat.id}`}
                aria-current={chat.id === id ? 'true' : undefined}
              >
                <span className="strong clamp">{chat.title || chat.id}</span>
                <span className="row">
                  <Time at={chat.updateTime} />
                  {chat.archived && <Badge>Archived</Badge>}
                </span>
              </Link>
            )}
          </VirtualList>
        </Scroller>
      </div>
      <div className="pane">{id && id !== NEW ? <Thread key={id} id={id} /> : <NewChat />}</div>
    </div>
  );
}

function NewChat(): ReactNode {
  const { may, config } = useViewer();
  if (!may('ask'))
    return (
      <Empty icon={MessagesSquare} title="Pick a chat">
        You can read every request here, with its plan and its report.
      </Empty>
    );
  return (
    <>
      <div className="bar narrow-only">
        <BackLink href="/chats" label="Back to the chats" />
      </div>
      <div className="new-chat stack">
        <h2>What should the team do?</h2>
        <p className="muted">
          {orchestratorOf(config.members)?.name ?? 'The orchestrator'} answers, or plans the work as
          issues for the members who own each source, and reports here when it is over.
        </p>
        <AskForm chat="" />
      </div>
    </>
  );
}
