import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import { WorkspaceService } from '@cadre/contracts';
import { BookOpen, ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { moreOf, usePages } from '../api/calls.js';
import { useParameter } from '../ui/address.js';
import { Button } from '../ui/button.js';
import { dayAfter, isDay, startOf, today } from '../ui/days.js';
import { Markdown } from '../ui/markdown.js';
import { Message } from '../ui/message.js';
import { Empty, Loaded } from '../ui/notice.js';
import { VirtualList } from '../ui/virtual-list.js';

export function Diary(): ReactNode {
  const [chosen, choose] = useParameter('day');
  const day = isDay(chosen) ? chosen : today();
  const pages = usePages(WorkspaceService.method.getDiary, {
    since: timestampFromDate(startOf(day)),
    until: timestampFromDate(startOf(dayAfter(day, 1))),
  });
  const entries = pages.data?.pages.flatMap((page) => page.entries) ?? [];
  return (
    <>
      <div className="row diary-day">
        <Button
          icon={ChevronLeft}
          aria-label="The day before"
          onClick={() => choose(dayAfter(day, -1))}
        />
        <input
          className="input"
          type="date"
          aria-label="Day"
          value={day}
          max={today()}
          onChange={({ target }) => choose(target.value)}
        />
        <Button
          icon={ChevronRight}
          aria-label="The day after"
          disabled={day >= today()}
          onClick={() => choose(dayAfter(day, 1))}
        />
      </div>
      <Loaded query={pages}>
        {() =>
          entries.length === 0 && (
            <Empty icon={BookOpen} title="No entry on this day">
              Each finished piece of work gets one, written from all the reports beneath it.
            </Empty>
          )
        }
      </Loaded>
      <VirtualList items={entries} rowHeight={120} keyOf={({ id }) => id} onEnd={moreOf(pages)}>
        {({ author, time, text, issue }) => (
          <div className="card padded spaced">
            <Message
              author={author}
              time={time}
              badge={
                !text.includes(issue) && (
                  <Link className="link mono" href={`/issues/${issue}`}>
                    {issue}
                  </Link>
                )
              }
            >
              <Markdown text={text} />
            </Message>
          </div>
        )}
      </VirtualList>
    </>
  );
}
