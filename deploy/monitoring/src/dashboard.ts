/* eslint-disable @typescript-eslint/no-deprecated -- Grafana 12 provisions this format from files */
import {
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  DatasourceVariableBuilder,
  IntervalVariableBuilder,
  QueryVariableBuilder,
  VariableRefresh,
  type Dashboard,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DATA_SOURCE, type Panel } from './panels.js';

const COLUMNS = 24;
const TAG = 'cadre';

export interface DashboardContent {
  readonly name: string;
  readonly description: string;
  /** How far back it looks when opened, and how far each point of a graph does. */
  readonly range: string;
  readonly window: '5m' | '15m' | '1h';
  /** The panels of a line share its width. */
  readonly lines: readonly (readonly Panel[])[];
}

export function dashboard({
  name,
  description,
  range,
  window,
  lines,
}: DashboardContent): Dashboard {
  const builder = new DashboardBuilder(`Cadre / ${name}`)
    .uid(`cadre-${name.toLowerCase()}`)
    .description(description)
    .tags([TAG])
    .time({ from: `now-${range}`, to: 'now' })
    .refresh('1m')
    .tooltip(DashboardCursorSync.Crosshair)
    .withVariable(
      new DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
    )
    .withVariable(
      new QueryVariableBuilder('job')
        .label('Installation')
        .datasource(DATA_SOURCE)
        .query('label_values(cadre_ready, job)')
        .refresh(VariableRefresh.OnTimeRangeChanged),
    )
    .withVariable(
      new IntervalVariableBuilder('window')
        .label('Window')
        .description('How far each point of a graph looks back.')
        .values('5m,15m,1h,6h,1d,7d')
        .current({ text: window, value: window }),
    )
    .link(
      new DashboardLinkBuilder('Cadre')
        .type(DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true),
    );
  const panels = lines.flatMap((line) => line.map((panel) => panel.span(COLUMNS / line.length)));
  panels.forEach((panel, at) => builder.withPanel(panel.id(at + 1)));
  return builder.build();
}
