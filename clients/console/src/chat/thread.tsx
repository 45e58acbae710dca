import { type ChatMessage, ChatService, MessageKind, PlanStage } from '@cadre/contracts';
import { Archive, FileCheck, LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { moreOf, useCall, useCommand, usePages } from '../api/calls.js';
import { liveRunOf, RunCard } from '../issue/runs.js';
import { useViewer } from '../shell/viewer.js';
import { BackLink } from '../ui/back-link.js';
import { Badge } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { Composer } from '../ui/composer.js';
import { FormDialog } from '../ui/form-dialog.js';
import { Markdown } from '../ui/markdown.js';
import { Message } from '../ui/message.js';
import { Loaded } from '../ui/notice.js';
import { Scroller } from '../ui/virtual-list.js';
import { inTurns, isNotice, Notices } from './notices.js';
import PlanCard from './plan-card.js';

export function Thread({ id }: { id: string }): ReactNode {
  const { may } = useViewer();
  const pages = usePages(ChatService.method.getChat, { id, pageSize: 100 });
  const archive = useCommand(ChatService.method.archiveChat);
  const [isArchiving, setArchiving] = useState(false);
  const messages = pages.data?.pages.toReversed().flatMap((page) => page.messages) ?? [];
  const isOpen = pages.data?.pages[0]?.archived === false;

  return (
    <>
      <div className="bar">
        <BackLink href="/chats" label="Back to the chats" />
        <span className="mono muted">{id}</span>
        {pages.data && !isOpen && <Badge>Archived</Badge>}
        {isOpen && may('archiveChat') && (
          <Button look="quiet" icon={Archive} className="end" onClick={() => setArchiving(true)}>
            Archive
          </Button>
        )}
      </div>
      <Scroller label="Messages" className="thread stack" followsEnd>
        {pages.hasNextPage && <Button onClick={() => moreOf(pages)?.()}>Earlier messages</Button>}
        <Loaded query={pages}>
          {() =>
            inTurns(messages).map((turn) =>
              isNotice(turn[0]) ? (
                <Notices key={turn[0].id} notices={turn} />
              ) : (
                <Said key={turn[0].id} message={turn[0]} all={messages} />
              ),
            )
          }
        </Loaded>
      </Scroller>
      {isOpen && may('ask') && (
        <div className="thread">
          <AskForm chat={id} />
        </div>
      )}
      {isArchiving && (
        <FormDialog
          title="Archive this chat?"
          verb="Archive"
          onSubmit={() => archive.mutateAsync({ id })}
          onClose={() => setArchiving(false)}
        >
          <p className="muted">It stays readable, and takes no more requests.</p>
        </FormDialog>
      )}
    </>
  );
}

export function AskForm({ chat }: { chat: string }): ReactNode {
  const [, navigate] = useLocation();
  const ask = useCommand(ChatService.method.ask);
  const send = async (text: string): Promise<void> => {
    const reply = await ask.mutateAsync({ chat, text });
    if (!chat) navigate(`/chats/${reply.chat}`);
  };
  return (
    <Composer verb="Send" hint="Ctrl+Enter sends" keptAs={`Ask ${chat}`} send={send}>
      <textarea
        className="input"
        name="text"
        required
        aria-label="Request"
        placeholder={
          chat
            ? 'Ask for more, or answer…'
            : 'Describe what you want, and how to tell that it is done…'
        }
      />
    </Composer>
  );
}

function isProposal({ kind, issue }: ChatMessage): boolean {
  return kind === MessageKind.REPLY && issue !== '';
}

function Said({ message, all }: { message: ChatMessage; all: ChatMessage[] }): ReactNode {
  const { kind, author, time, text, plan } = message;
  const ofPlan = all.filter((other) => other.plan === plan);
  if (kind === MessageKind.REPORT)
    return (
      <Message
        author={author}
        time={time}
        badge={
          <Badge tone="accent" icon={FileCheck}>
            Report
          </Badge>
        }
      >
        <div className="card padded">
          <Markdown text={text} />
        </div>
      </Message>
    );
  return (
    <Message author={author} time={time}>
      {message === ofPlan.findLast(isProposal) ? <PlanCard id={plan} /> : <Markdown text={text} />}
      {kind === MessageKind.REQUEST && !ofPlan.some(({ kind }) => kind === MessageKind.REPLY) && (
        <Planning id={plan} />
      )}
    </Message>
  );
}

function Planning({ id }: { id: string }): ReactNode {
  const plan = useCall(ChatService.method.getPlan, { id }).data?.plan;
  if (plan?.stage !== PlanStage.PLANNING) return null;
  const run = liveRunOf(plan);
  if (run) return <RunCard key={run.id} run={run} />;
  return (
    <p className="row muted">
      <LoaderCircle className="spin" /> Waiting for the orchestrator
    </p>
  );
}
