import { SERVICE_NAMES } from '@cadre/domain';
import { describe, expect, test } from 'vitest';
import { ALERTS } from './alerts.js';
import { objections, type Series } from './promtool.test-support.js';

const always = (value: number) => `${value}x60`;
const ready = (service: string, instance = 'a') =>
  `cadre_ready{service="${service}",instance="${instance}"}`;
const readyBut = (...missing: string[]) =>
  Object.fromEntries(
    SERVICE_NAMES.filter((name) => !missing.includes(name)).map((name) => [ready(name), always(1)]),
  );
const oldest = (status: string, reason: string, person: boolean) =>
  `cadre_issue_oldest_seconds{status="${status}",reason="${reason}",needs_person="${person}"}`;
const positions = (log: string, rows: string) => ({
  'cadre_log_position{}': log,
  'cadre_read_model_position{}': rows,
});
const interrupted = (instance: string) =>
  `cadre_runs_total{runtime="forge",outcome="interrupted",instance="${instance}"}`;
const calls = (code: string) => `cadre_api_call_seconds_count{code="${code}"}`;
const callsWithin = (quick: number) => ({
  'cadre_api_call_seconds_bucket{le="2.5"}': `0+${quick}x60`,
  'cadre_api_call_seconds_bucket{le="5"}': '0+100x60',
  'cadre_api_call_seconds_bucket{le="+Inf"}': '0+100x60',
});
const deliveries = (outcome: string) => `cadre_deliveries_total{type="slack",outcome="${outcome}"}`;
const forgeQueue = (depth: number, ...instances: string[]) =>
  Object.fromEntries(
    instances.flatMap((instance) => [
      [`cadre_forge_queue_depth{instance="${instance}"}`, always(depth)],
      [ready('forge', instance), always(1)],
    ]),
  );

/** An hour of samples for each case. */
const CASES: Record<keyof typeof ALERTS, Record<'fires' | 'rests', Record<string, Series>>> = {
  CadreServiceDown: {
    fires: {
      'a service has no replica': readyBut('router'),
      'its only replica is not ready': { ...readyBut(), [ready('router')]: always(0) },
    },
    rests: {
      'one of two replicas is ready': { ...readyBut(), [ready('router', 'b')]: always(0) },
      'there is no Forge': readyBut('forge'),
      'a service restarts': { ...readyBut(), [ready('router')]: '1x57 0 0 0' },
    },
  },
  CadreReplicaDown: {
    fires: {
      'one cannot be scraped': { 'up{service="forge"}': always(0) },
      'one stays unready': { ...readyBut(), [ready('router', 'b')]: always(0) },
    },
    rests: {
      'one takes ten minutes to start': { [ready('forge')]: '_x50 0x10' },
      "another job's target is down": { 'up{job="other"}': always(0) },
    },
  },
  CadreConsumerBehind: {
    fires: { 'the lag lasts': { 'cadre_consumer_lag{service="router"}': always(600) } },
    rests: { 'a burst is worked off': { 'cadre_consumer_lag{service="router"}': '0x50 9000x9' } },
  },
  CadreReadModelBehind: {
    fires: {
      'it has halted': positions(always(101), always(100)),
      'it moves, far behind': positions('9000+100x60', '0+100x60'),
    },
    rests: {
      'nothing happens': positions(always(100), always(100)),
      'it follows closely': positions('50+100x60', '0+100x60'),
    },
  },
  CadreCommitsParked: {
    fires: { 'one stays parked': { 'cadre_commits_parked{service="router"}': always(1) } },
    rests: { 'it was handled since': { 'cadre_commits_parked{service="router"}': '1x50 0x9' } },
  },
  CadreWorkStuck: {
    fires: {
      'a landing waits for hours': { [oldest('in_review', 'landing', false)]: '6000+60x60' },
    },
    rests: {
      'it has waited for an hour': { [oldest('in_review', 'landing', false)]: '0+60x60' },
      'issues wait for people and for each other': {
        [oldest('in_review', 'approval', true)]: always(90_000),
        [oldest('todo', 'dependency', false)]: always(90_000),
      },
    },
  },
  CadrePersonAwaited: {
    fires: {
      'an approval waits for days': { [oldest('in_review', 'approval', true)]: always(3e5) },
    },
    rests: {
      'it waits over a weekend': { [oldest('in_review', 'approval', true)]: always(2.3e5) },
      'old issues are in the backlog or blocked': {
        [oldest('backlog', 'backlog', true)]: always(9e5),
        [oldest('blocked', 'rejected', true)]: always(9e5),
      },
    },
  },
  CadreRunsInterrupted: {
    fires: { 'one is interrupted every minute': { [interrupted('a')]: '0+1x60' } },
    rests: {
      'two projectors report the same six': {
        [interrupted('a')]: '40x35 46x24',
        [interrupted('b')]: '40x35 46x24',
      },
    },
  },
  CadreApiFailing: {
    fires: {
      'a tenth fail': { [calls('OK')]: '0+90x60', [calls('Internal')]: '0+10x60' },
      'all fail': { [calls('Unavailable')]: '0+10x60' },
    },
    rests: {
      'callers are refused': { [calls('OK')]: '0+10x60', [calls('NotFound')]: '0+90x60' },
      'nobody calls': { [calls('Internal')]: always(7) },
    },
  },
  CadreApiSlow: {
    fires: { 'a fifth are slow': callsWithin(80) },
    rests: { 'a few are slow': callsWithin(95) },
  },
  CadreDeliveryGivenUp: {
    fires: { 'one is given up': { [deliveries('given_up')]: '0x40 1x19' } },
    rests: {
      'attempts fail and are made again': {
        [deliveries('failed')]: '0+1x60',
        [deliveries('given_up')]: always(3),
      },
    },
  },
  CadreForgeBacklog: {
    fires: { 'four jobs wait for one instance': forgeQueue(4, 'a') },
    rests: { 'four jobs wait for two': forgeQueue(4, 'a', 'b') },
  },
  CadreForgeFailing: {
    fires: { 'jobs keep failing': { 'cadre_forge_jobs_total{outcome="failed"}': '0+1x60' } },
    rests: {
      'one fails, and many are refused': {
        'cadre_forge_jobs_total{outcome="failed"}': '0x40 1x19',
        'cadre_forge_jobs_total{outcome="refused"}': '0+1x60',
      },
    },
  },
};

describe.each(Object.entries(CASES))('%s', (name, { fires, rests }) => {
  const firing = { query: `count(ALERTS{alertname="${name}",alertstate="firing"})`, minute: 60 };

  test.each(Object.entries(fires))('fires once when %s', async (_, series) => {
    expect(await objections(series, firing, { '{}': 1 })).toBe('');
  });

  test.each(Object.entries(rests))('rests when %s', async (_, series) => {
    expect(await objections(series, firing, {})).toBe('');
  });
});
