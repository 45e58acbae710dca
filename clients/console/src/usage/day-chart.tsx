import type { ReactNode } from 'react';
import type { Tone } from '../ui/badge.js';
import { dayText } from '../ui/days.js';

interface Props {
  title: string;
  days: readonly string[];
  /** Stacked from the bottom up, with a value for each day. */
  series: readonly { name: string; tone: Tone; values: readonly number[] }[];
  format: (value: number) => string;
}

export function DayChart({ title, days, series, format }: Props): ReactNode {
  const totals = days.map((_, day) =>
    series.reduce((sum, { values }) => sum + (values[day] ?? 0), 0),
  );
  const top = roundedUp(Math.max(...totals));
  return (
    <figure className="card padded stack">
      <figcaption className="row">
        <span className="strong grow">{title}</span>
        {totals.every((total) => total === 0) && <span className="small muted">None is known</span>}
        {series.length > 1 &&
          series.map(({ name, tone }) => (
            <span key={name} className="row tight small muted legend" data-tone={tone}>
              {name}
            </span>
          ))}
      </figcaption>
      <div className="chart small muted">
        <div className="chart-scale" aria-hidden>
          {[top, top / 2, 0].map((mark) => (
            <span key={mark}>{format(mark)}</span>
          ))}
        </div>
        <ul className="chart-bars">
          {days.map((date, day) => {
            const parts = series.map(({ name, values }) => `${name} ${format(values[day] ?? 0)}`);
            const text = `${dayText(date)}: ${parts.join(', ')}`;
            return (
              <li key={date} title={text} aria-label={text} aria-hidden={totals[day] === 0}>
                {series.map(({ name, tone, values }) => (
                  <span
                    key={name}
                    data-tone={tone}
                    style={{ height: `${(100 * (values[day] ?? 0)) / top}%` }}
                  />
                ))}
              </li>
            );
          })}
        </ul>
        <div className="chart-days" aria-hidden>
          {[0, days.length >> 1, -1].map((at) => (
            <span key={at}>{dayText(days.at(at) as string)}</span>
          ))}
        </div>
      </div>
    </figure>
  );
}

/** A round figure with a round half. */
function roundedUp(value: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10((value || 2) / 2));
  return Math.ceil((value || 2) / step) * step;
}
