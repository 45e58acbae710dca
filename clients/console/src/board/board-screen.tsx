import { create } from '@bufbuild/protobuf';
import { IssueDraftSchema, IssueService, type Status } from '@cadre/contracts';
import { keepPreviousData } from '@tanstack/react-query';
import { Kanban, Plus, SearchX, X } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { moreOf, useCall, useCommand, usePages } from '../api/calls.js';
import { DraftFields, draftFrom } from '../issue/draft-fields.js';
import { useViewer } from '../shell/viewer.js';
import { useParameter, useSettled } from '../ui/address.js';
import { Button } from '../ui/button.js';
import { FormDialog } from '../ui/form-dialog.js';
import { Empty, Loaded, Problem } from '../ui/notice.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { Column, Columns } from './column.js';

type Filter = Record<'text' | 'source' | 'assignee' | 'label' | 'parent', string>;

export default function BoardScreen(): ReactNode {
  const { config, may } = useViewer();
  const [text, setText] = useParameter('q');
  const [source, setSource] = useParameter('source');
  const [assignee, setAssignee] = useParameter('assignee');
  const [label, setLabel] = useParameter('label');
  const [parent, setParent] = useParameter('epic');
  const filter: Filter = { text: useSettled(text), source, assignee, label, parent };
  const counts = useCall(IssueService.method.countIssues, filter, {
    placeholderData: keepPreviousData,
  });
  const [isFiling, setFiling] = useState(false);
  const file = may('createIssue') ? (): void => setFiling(true) : undefined;
  useShortcuts({ n: file });

  return (
    <>
      <div className="bar board-bar">
        <title>Board · Cadre</title>
        <h1>Board</h1>
        <input
          className="input"
          type="search"
          aria-label="Search by title or id"
          placeholder="Search by title or id"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Choice
          all="All sources"
          value={source}
          set={setSource}
          options={config.sources.map(({ name }) => name)}
        />
        <Choice
          all="All members"
          value={assignee}
          set={setAssignee}
          options={config.members.map(({ id }) => id)}
        />
        {parent && (
          <Button icon={X} onClick={() => setParent('')}>
            Epic {parent}
          </Button>
        )}
        {label && (
          <Button icon={X} onClick={() => setLabel('')}>
            Label {label}
          </Button>
        )}
        {file && (
          <Button className="end" icon={Plus} shortcut="n" onClick={file}>
            New issue
          </Button>
        )}
      </div>
      <Loaded query={counts}>
        {({ counts: totals }) =>
          totals.length === 0 ? (
            <NoIssues isFiltered={Object.values(filter).some(Boolean)} />
          ) : (
            <Columns counts={totals}>
              {(status, total) => <LiveColumn status={status} total={total} filter={filter} />}
            </Columns>
          )
        }
      </Loaded>
      {isFiling && <NewIssue onClose={() => setFiling(false)} />}
    </>
  );
}

function LiveColumn(props: { status: Status; total: number; filter: Filter }): ReactNode {
  const { status, total, filter } = props;
  const request = { ...filter, statuses: [status], newestFirst: true, light: true, pageSize: 100 };
  const pages = usePages(IssueService.method.listIssues, request);
  const issues = useMemo(
    () => pages.data?.pages.flatMap((page) => page.issues) ?? [],
    [pages.data],
  );
  return (
    <Column
      status={status}
      total={total}
      issues={issues}
      onEnd={moreOf(pages)}
      linkTo={(id) => `/issues/${id}`}
      linkToEpic={(id) => `/board?epic=${id}`}
    >
      {!pages.data && <Problem error={pages.error} />}
    </Column>
  );
}

interface ChoiceProps {
  all: string;
  value: string;
  options: readonly string[];
  set: (value: string) => void;
}

function Choice({ all, value, options, set }: ChoiceProps): ReactNode {
  return (
    <select
      className="input"
      aria-label={all.replace('All', 'Filter by')}
      value={value}
      onChange={({ target }) => set(target.value)}
    >
      <option value="">{all}</option>
      {options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

function NoIssues({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty
      icon={SearchX}
      title="No issue matches"
      action={
        <Link className="button" href="/board">
          Clear the filters
        </Link>
      }
    >
      The search looks for every word in titles and ids.
    </Empty>
  ) : (
    <Empty
      icon={Kanban}
      title="No issues yet"
      action={
        <Link className="button" href="/chats/new">
          Go to the chat
        </Link>
      }
    >
      Ask for something in the chat, and the orchestrator plans it into issues.
    </Empty>
  );
}

function NewIssue({ onClose }: { onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const { mutateAsync } = useCommand(IssueService.method.createIssue);
  const blank = create(IssueDraftSchema);
  const submit = async (form: FormData): Promise<void> => {
    const { issue } = await mutateAsync({ draft: draftFrom(form, blank) });
    if (issue) navigate(`/issues/${issue.id}`);
  };
  return (
    <FormDialog
      title="New issue"
      verb="File it"
      keptAs="New issue"
      onSubmit={submit}
      onClose={onClose}
    >
      <DraftFields draft={blank} />
    </FormDialog>
  );
}
