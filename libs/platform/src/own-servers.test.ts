import { expect, test } from 'vitest';
import { ownServers } from './own-servers.js';
import { settingsFromEnv } from './settings.js';

test.each([
  [{}, []],
  [{ CADRE_EVENTSTORE_URL: 'esdb://me:p@ss@a:1,b?tls=false' }, ['tcp://a:1', 'tcp://b:2113']],
  [{ CADRE_DATABASE_URL: 'postgres://me:secret@[::1]/cadre' }, ['tcp://[::1]:5432']],
  [{ CADRE_DATABASE_URL: 'postgresql://%2Frun%2Fpostgresql/cadre' }, []],
])('%o closes %o to runs, beside NATS', (env, closed) => {
  expect(ownServers(settingsFromEnv(env))).toEqual(['nats://127.0.0.1:4222', ...closed]);
});
