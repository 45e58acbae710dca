import { expect, test } from 'vitest';
import { growth, sum } from './promql.js';
import { objections } from './promtool.test-support.js';

const filed = (instance: string) => `cadre_issues_filed_total{instance="${instance}"}`;
const GROWTH = { query: sum(growth('cadre_issues_filed_total', '1h')), minute: 10 };

test.each([
  ['one projector', { [filed('a')]: '500+1x10' }],
  ['two that report the same', { [filed('a')]: '500+1x10', [filed('b')]: '500+1x10' }],
  ['one that replaces another', { [filed('a')]: '500+1x3 stale', [filed('b')]: '_x7 507+1x3' }],
  ['one that was away', { [filed('a')]: '500 stale _x8 510' }],
  [
    'another installation beside it',
    { [filed('a')]: '500+1x10', 'cadre_issues_filed_total{job="other"}': '0+9x10' },
  ],
])('a total of the log grows by ten with %s', async (_, series) => {
  expect(await objections(series, GROWTH, { '{}': 10 })).toBe('');
});
