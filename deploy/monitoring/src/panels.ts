import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import {
  FieldColorBuilder,
  FieldColorModeId,
  ThresholdsConfigBuilder,
  ThresholdsMode,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export const DATA_SOURCE = { type: 'prometheus', uid: '${datasource}' };

/** The time range that the viewer chose. */
export const RANGE = '$__range';
/** What one point of a graph looks back on. */
export const WINDOW = '$window';

export type Panel = stat.PanelBuilder | timeseries.PanelBuilder | bargauge.PanelBuilder;

export interface PanelContent {
  readonly title: string;
  readonly description: string;
  /** Grafana's name for it. */
  readonly unit: 'short' | 's' | 'percentunit' | 'currencyUSD' | 'reqps' | 'ops' | 'bytes';
  /** By legend. */
  readonly queries: Readonly<Record<string, string>>;
}

type Figure = Omit<PanelContent, 'queries'> & { readonly query: string; readonly alarmAt?: number };

/** One number, which turns red at `alarmAt`. */
export function figure({ query, alarmAt, ...content }: Figure): Panel {
  const steps =
    alarmAt === undefined
      ? [{ value: null, color: 'text' }]
      : [
          { value: null, color: 'green' },
          { value: alarmAt, color: 'red' },
        ];
  const queries = { [content.title]: query };
  return filled(new stat.PanelBuilder(), { ...content, queries }, 'instant')
    .height(4)
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(lastValue())
    .thresholds(new ThresholdsConfigBuilder().mode(ThresholdsMode.Absolute).steps(steps));
}

export function graph(content: PanelContent, { stacked = false } = {}): Panel {
  const mode = stacked ? common.StackingMode.Normal : common.StackingMode.None;
  return filled(new timeseries.PanelBuilder(), content, 'range')
    .height(8)
    .fillOpacity(stacked ? 40 : 8)
    .stacking(new common.StackingConfigBuilder().mode(mode))
    .legend(new common.VizLegendOptionsBuilder().showLegend(true))
    .tooltip(
      new common.VizTooltipOptionsBuilder()
        .mode(common.TooltipDisplayMode.Multi)
        .sort(common.SortOrder.Descending),
    );
}

export function bars(content: PanelContent): Panel {
  return filled(new bargauge.PanelBuilder(), content, 'instant')
    .height(8)
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .reduceOptions(lastValue())
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor('blue'));
}

function filled<Kind extends Panel>(
  panel: Kind,
  { title, description, unit, queries }: PanelContent,
  time: 'instant' | 'range',
): Kind {
  const targets = Object.entries(queries).map(([legend, expression], at) =>
    new DataqueryBuilder().refId('ABCDEFGH'.charAt(at)).expr(expression).legendFormat(legend),
  );
  panel.title(title).description(description).unit(unit).min(0).datasource(DATA_SOURCE);
  panel.targets(targets.map((target) => target[time]()));
  return panel;
}

function lastValue(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
}
