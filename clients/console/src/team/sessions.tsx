import { type Brief, type Session, WorkspaceService } from '@cadre/contracts';
import { distinct, listed } from '@cadre/domain';
import { ArrowRight, Handshake } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useCall } from '../api/calls.js';
import { Actor } from '../ui/actor.js';
import { Badge } from '../ui/badge.js';
import { count } from '../ui/format.js';
import { Markdown } from '../ui/markdown.js';
import { Empty, Loaded } from '../ui/notice.js';

/** The briefs that each member holds, and who waits on whom. */
export function Sessions(): ReactNode {
  return (
    <Loaded query={useCall(WorkspaceService.method.listSessions, {})}>
      {({ sessions }) => {
        const busy = sessions.filter(({ briefs }) => briefs.length > 0);
        const held = busy.flatMap(({ briefs }) => briefs);
        const idle = sessions.filter(({ briefs }) => briefs.length === 0);
        return (
          <>
            {busy.length === 0 && (
              <Empty icon={Handshake} title="Nobody waits on anybody">
                When a member hands a brief to another, it is here until the report comes back.
              </Empty>
            )}
            {busy.map((session) => (
              <SessionCard key={session.member} session={session} held={held} />
            ))}
            {idle.length > 0 && (
              <ul className="card divided" aria-label="Sessions with no briefs">
                {idle.map((session) => (
                  <li key={session.member}>
                    <SessionHead session={session} held={held} />
                  </li>
                ))}
              </ul>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

interface Props {
  session: Session;
  /** The briefs in every session. A member also sends them from its issues. */
  held: readonly Brief[];
}

function SessionHead({ session, held }: Props): ReactNode {
  const { member, run, briefs, errands, turns } = session;
  const sent = held.filter(({ from }) => from === member);
  const awaited = [...distinct(sent.map(({ to }) => to)), ...errands];
  return (
    <div className="row wrap">
      <span className="strong">
        <Actor actor={member} />
      </span>
      {run && <Badge tone="blue">In a turn</Badge>}
      {awaited.length > 0 && <Badge tone="amber">Waits on {listed(awaited, 4)}</Badge>}
      <span className="end small muted">
        {count(briefs.length, 'brief')} · {count(turns, 'turn')}
      </span>
    </div>
  );
}

function SessionCard({ session, held }: Props): ReactNode {
  return (
    <section className="card divided" aria-label={`Session of ${session.member}`}>
      <SessionHead session={session} held={held} />
      {session.briefs.map((brief) => (
        <HeldBrief key={brief.id} brief={brief} />
      ))}
    </section>
  );
}

function HeldBrief({ brief: { id, chain, to, text, anchor } }: { brief: Brief }): ReactNode {
  const root = anchor?.issue || anchor?.plan;
  return (
    <div className="stack tight">
      <div className="row wrap small muted">
        {chain.map((member) => (
          <span key={member} className="row">
            {member} <ArrowRight role="img" aria-label="waits on" />
          </span>
        ))}
        {to}
        <code className="end">{id}</code>
        {root && (
          <Link className="link mono" href={`/issues/${root}`}>
            {root}
          </Link>
        )}
      </div>
      <Markdown text={text} />
    </div>
  );
}
