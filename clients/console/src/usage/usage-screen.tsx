import './usage.css';
import { Switch } from '@base-ui/react/switch';
import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import { type GetUsageResponse, WorkspaceService } from '@cadre/contracts';
import { keepPreviousData } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import prettyMs from 'pretty-ms';
import type { ReactNode } from 'react';
import { useCall, useCommand } from '../api/calls.js';
import { useViewer } from '../shell/viewer.js';
import { useParameter } from '../ui/address.js';
import { dayAfter, startOf, today } from '../ui/days.js';
import { compactText, count, dollars, numberText } from '../ui/format.js';
import { Empty, Loaded } from '../ui/notice.js';
import { announceProblem } from '../ui/toasts.js';
import { Scroller } from '../ui/virtual-list.js';
import { Breakdowns, SHOWN } from './breakdowns.js';
import { DayChart } from './day-chart.js';

const SPANS = [7, 30, 90];
const USUAL_SPAN = 30;

export default function UsageScreen(): ReactNode {
  const [chosen, choose] = useParameter('days');
  const span = SPANS.find((days) => String(days) === chosen) ?? USUAL_SPAN;
  const days = Array.from({ length: span }, (_, index) => dayAfter(today(), index + 1 - span));
  const usage = useCall(
    WorkspaceService.method.getUsage,
    {
      since: timestampFromDate(startOf(days[0] as string)),
      utcOffsetMinutes: -startOf(today()).getTimezoneOffset(),
      mostEpics: SHOWN + 1,
    },
    { placeholderData: keepPreviousData },
  );
  return (
    <>
      <div className="bar usage-bar">
        <title>Usage · Cadre</title>
        <h1>Usage</h1>
        <select
          className="input"
          aria-label="Span"
          value={span}
          onChange={({ target }) => choose(target.value)}
        >
          {SPANS.map((each) => (
            <option key={each} value={each}>
              Last {each} days
            </option>
          ))}
        </select>
        <PauseSwitch />
      </div>
      <Scroller label="Usage" className="page stack">
        <Loaded query={usage}>{(report) => <Report report={report} days={days} />}</Loaded>
      </Scroller>
    </>
  );
}

function PauseSwitch(): ReactNode {
  const { paused, may } = useViewer();
  const { mutate } = useCommand(WorkspaceService.method.setPaused);
  if (!may('setPaused')) return null;
  return (
    <label className="row end strong">
      Pause new runs
      <Switch.Root
        className="switch"
        checked={paused}
        onCheckedChange={(checked) => mutate({ paused: checked }, { onError: announceProblem })}
      >
        <Switch.Thumb />
      </Switch.Root>
    </label>
  );
}

function Report({ report, days }: { report: GetUsageResponse; days: string[] }): ReactNode {
  const { monthUsd } = useViewer().config;
  const { total } = report;
  if (!total?.runs)
    return (
      <Empty icon={ChartColumn} title="No run ended in these days">
        Each run’s cost, tokens and time are summed here, by day, member, runtime and epic.
      </Empty>
    );
  const byDay = new Map(report.days.map((day) => [day.date, day]));
  const series = (pick: (day: GetUsageResponse['days'][number]) => number | undefined): number[] =>
    days.map((date) => {
      const day = byDay.get(date);
      return (day && pick(day)) ?? 0;
    });
  const local = series((day) => day.local?.runs);
  const localRuns = local.reduce((sum, runs) => sum + runs, 0);
  const tiles = [
    [
      'Spend',
      total.costUsd === undefined ? 'Unknown' : dollars(total.costUsd),
      total.unpricedRuns > 0
        ? `${count(total.unpricedRuns, 'run')} gave no cost`
        : `Capped at ${dollars(monthUsd)} a month`,
    ],
    [
      'Local share',
      `${Math.round((100 * localRuns) / total.runs)}%`,
      `${count(localRuns, 'run')} on the Forge`,
    ],
    ['Runs', numberText(total.runs), `${prettyMs(total.durationMs, { unitCount: 2 })} in all`],
    [
      'Tokens',
      total.tokens === undefined ? 'Unknown' : compactText(total.tokens),
      'Read and written',
    ],
  ];

  return (
    <>
      <dl className="tiles">
        {tiles.map(([name, value, note]) => (
          <div key={name} className="card padded">
            <dt className="small muted">{name}</dt>
            <dd className="tile-value">{value}</dd>
            <dd className="small muted">{note}</dd>
          </div>
        ))}
      </dl>
      <div className="halves">
        <DayChart
          title="Spend by day"
          days={days}
          format={dollars}
          series={[
            { name: 'Spend', tone: 'violet', values: series((day) => day.premium?.costUsd) },
          ]}
        />
        <DayChart
          title="Runs by day"
          days={days}
          format={numberText}
          series={[
            { name: 'Local', tone: 'accent', values: local },
            { name: 'Premium', tone: 'violet', values: series((day) => day.premium?.runs) },
          ]}
        />
      </div>
      <Breakdowns report={report} />
    </>
  );
}
