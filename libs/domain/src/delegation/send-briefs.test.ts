import { expect, test } from 'vitest';
import { anIssue } from '../issue/issue-story.test-support.js';
import {
  aMember,
  aTeam,
  aWorkspace,
  delegatesTo,
  type Settings,
} from '../scenario.test-support.js';
import { aBrief } from './delegation.test-support.js';
import { sendBriefs, type Delegated, type Sender } from './send-briefs.js';

const run = anIssue().running().state.live!;
const anchor = aBrief('rq-0').anchor!;
const send = (delegated: Delegated, sender: Partial<Sender> = {}, settings: Settings = {}) =>
  sendBriefs(
    { id: 'i-1', run, anchor, pending: [], parents: [], ...sender },
    delegated,
    aWorkspace(settings).config,
  ).value;
const toDeployer = delegatesTo('deployer');

test('a brief has an id of its own, and inherits its anchor, chain and depth', () => {
  const parents = [aBrief('rq-0', { chain: ['frontend'] })];
  const inherited = {
    from: 'backend',
    chain: ['frontend', 'backend'],
    depth: 2,
    anchor,
    serves: ['rq-0'],
  };
  expect(send(delegatesTo('@Deployer', 'architect'), { parents }).briefs).toMatchObject([
    { id: 'rq-1-r1-1', to: 'deployer', ...inherited },
    { id: 'rq-1-r1-2', to: 'architect', ...inherited },
  ]);
});

test.each([
  ['cycle', 'oneself', send(delegatesTo('backend'))],
  [
    'cycle',
    'one further up the chain',
    send(toDeployer, { parents: [aBrief('a'), aBrief('b', { chain: ['deployer', 'frontend'] })] }),
  ],
  ['max_depth', 'a fourth level', send(toDeployer, { parents: [aBrief('a', { depth: 3 })] })],
  [
    'max_waiting_on',
    'one member too many',
    send(toDeployer, { pending: [aBrief('a', { to: 'frontend' })] }, { maxWaitingOn: 1 }),
  ],
  [
    'not_allowed',
    'one outside delegates_to',
    send(
      toDeployer,
      {},
      { members: aTeam('deployer', 'qa', aMember('backend', { delegatesTo: ['qa'] })) },
    ),
  ],
  [
    'not_allowed',
    'one who owns nothing',
    send(toDeployer, {}, { members: aTeam('backend', aMember('deployer', { owns: '' })) }),
  ],
  ['unknown_member', 'a stranger', send(delegatesTo('zed'))],
  ['archived', 'anyone, from an archived chat', send({ ...toDeployer, archived: true })],
  [
    'over_limit',
    'a brief past 256 KiB',
    send({ ...toDeployer, asks: [{ to: 'deployer', brief: 'x'.repeat(256 * 1024 + 1) }] }),
  ],
])('%s refuses %s', (code, _, sent) => {
  expect(sent).toMatchObject({ briefs: [], refusals: [{ code }] });
});

test('the deepest level that is allowed is reached', () => {
  expect(send(toDeployer, { parents: [aBrief('a', { depth: 2 })] }).briefs).toMatchObject([
    { depth: 3 },
  ]);
});

test('two briefs to one member count once, and a refusal stops no other brief', () => {
  const sent = send(delegatesTo('deployer', 'frontend', 'deployer'), {}, { maxWaitingOn: 1 });
  expect(sent).toMatchObject({
    briefs: [{ to: 'deployer' }, { to: 'deployer' }],
    refusals: [{ to: 'frontend', code: 'max_waiting_on' }],
  });
});
