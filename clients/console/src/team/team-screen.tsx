import './team.css';
import type { ReactNode } from 'react';
import { Tabs } from '../ui/section.js';
import { Scroller } from '../ui/virtual-list.js';
import { Diary } from './diary.js';
import { Members } from './members.js';
import { Sessions } from './sessions.js';
import { Sources } from './sources.js';

const TABS = [
  { id: '', href: '/team', label: 'Members', content: <Members /> },
  { id: 'sources', href: '/team/sources', label: 'Sources', content: <Sources /> },
  { id: 'sessions', href: '/team/sessions', label: 'Sessions', content: <Sessions /> },
  { id: 'diary', href: '/team/diary', label: 'Diary', content: <Diary /> },
] as const;

export default function TeamScreen({ tab }: { tab: string | undefined }): ReactNode {
  const { id, label, content } = TABS.find((each) => each.id === tab) ?? TABS[0];
  return (
    <>
      <div className="bar team-bar">
        <title>{`${label} · Cadre`}</title>
        <h1>Team</h1>
        <Tabs label="Parts of the team" current={id} tabs={TABS} />
      </div>
      <Scroller key={id} label={label} className="page stack">
        {content}
      </Scroller>
    </>
  );
}
