import { create } from '@bufbuild/protobuf';
import { MemberSchema, SourceRole } from '@cadre/contracts';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  assigneeCandidates,
  chooseAssignee,
  coverageOf,
  findMember,
  isCodeReviewer,
  isLeadOrReviewer,
  managersOf,
  orchestratorOf,
  staffing,
} from './index.js';

const member = (id: string, fields = {}) => create(MemberSchema, { id, role: id, ...fields });
const team = (...ids: string[]) => ids.map((id) => member(id));

test.each([
  [{ role: 'CEO', title: 'Reviewer' }, 'lead', false],
  [{ role: 'engineer', title: 'Software Architect' }, 'lead', false],
  [{ role: 'backend', title: 'Backend lead' }, 'lead', false],
  [{ role: 'code-reviewer' }, 'review', true],
  [{ role: 'code_reviewer', title: 'Also does QA' }, 'review', true],
  [{ role: 'engineer', name: 'CodeReviewer' }, 'review', true],
  [{ role: 'qa', title: 'Reviewer' }, 'review', false],
  [{ role: 'engineer', title: 'QA reviewer' }, 'review', false],
  [{ role: 'backend', title: 'Serves the mobile apps' }, 'backend', false],
  [{ role: 'engineer', title: 'Front-end API integrations' }, 'frontend', false],
  [{ role: 'engineer', title: 'React Native developer' }, 'mobile', false],
  [{ role: 'engineer', name: 'iOS' }, 'mobile', false],
  [{ role: 'DevOps' }, 'infra', false],
  [{ role: 'engineer', title: 'API writer' }, 'docs', false],
  [
    { role: 'engineer', name: 'Qadir', title: 'Rapid builder of leaderboards' },
    'generalist',
    false,
  ],
])('%j covers %s', (fields, coverage, reviewsCode) => {
  const given = member('x', fields);
  expect(coverageOf(given)).toBe(coverage);
  expect(isCodeReviewer(given)).toBe(reviewsCode);
  expect(isLeadOrReviewer(given)).toBe(['lead', 'review'].includes(coverage));
});

test('a member is found by id before name, in any letter case', () => {
  const members = [member('a', { name: 'B' }), member('b', { name: 'Big Bee' }), member('c')];
  const found = ['B', 'big BEE', 'z', ''].map((wanted) => findMember(members, wanted)?.id);
  expect(found).toEqual(['b', 'b', undefined, undefined]);
});

describe('staffing', () => {
  const members = team('ceo', 'qa', 'frontend', 'backend', 'generalist');

  test.each([
    [SourceRole.BACKEND, { owners: ['backend'], support: ['ceo', 'qa'], hire: '' }],
    [SourceRole.MOBILE, { owners: [], support: ['ceo', 'qa', 'frontend'], hire: 'mobile' }],
    [SourceRole.OTHER, { owners: ['generalist'], support: ['ceo', 'qa'], hire: '' }],
  ])('of role %i', (role, expected) => {
    expect(staffing(role, members)).toEqual(expected);
  });

  test('a source of no area recommends nobody', () => {
    expect(staffing(SourceRole.OTHER, team('ceo')).hire).toBe('');
  });
});

describe('chooseAssignee', () => {
  test.each([
    [['lead', 'generalist', 'frontend', 'mobile'], 'mobile'],
    [['lead', 'generalist', 'frontend'], 'frontend'],
    [['lead', 'generalist', 'backend'], 'generalist'],
    [['lead', 'backend'], 'lead'],
    [['backend', 'code-reviewer', 'qa'], undefined],
  ])('a mobile issue among %j goes to %s', (ids, assignee) => {
    expect(chooseAssignee(SourceRole.MOBILE, team('ceo', ...ids), {})).toBe(assignee);
  });

  test('whatever the team, it is the least busy candidate and never the orchestrator', () => {
    const roles = fc.constantFrom('ceo', 'lead', 'qa', 'mobile', 'frontend', 'generalist');
    const seats = fc.array(fc.tuple(roles, fc.nat(3)));
    fc.assert(
      fc.property(seats, fc.integer({ min: 1, max: 6 }), (given, role) => {
        const members = given.map(([each], index) => member(`m${index}`, { role: each }));
        const load = Object.fromEntries(given.map(([, open], index) => [`m${index}`, open]));
        const candidates = assigneeCandidates(role, members);
        const chosen = chooseAssignee(role, members, load);
        expect(load[chosen ?? ''] ?? Infinity).toBe(Math.min(...candidates.map((id) => load[id]!)));
        expect(['ceo', 'qa']).not.toContain(findMember(members, chosen ?? '')?.role);
      }),
      { seed: 18 },
    );
  });
});

describe('managersOf', () => {
  const members = [
    member('boss', { role: 'ceo' }),
    member('lead'),
    member('dev', { reportsTo: 'lead' }),
  ];

  test('follows the line up to the orchestrator', () => {
    expect(orchestratorOf(members)?.id).toBe('boss');
    expect(managersOf('dev', members, 3)).toEqual(['lead', 'boss']);
    expect(managersOf('dev', members, 1)).toEqual(['lead']);
    expect(managersOf('boss', members, 3)).toEqual([]);
  });

  test('names nobody twice and never the member itself, even in a circle', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(5), { minLength: 1, maxLength: 6 }), (managers) => {
        const given = managers.map((to, index) => member(`m${index}`, { reportsTo: `m${to}` }));
        const line = ['m0', ...managersOf('m0', [...given, member('ceo')], 100)];
        expect(new Set(line).size).toBe(line.length);
      }),
      { seed: 61 },
    );
  });
});
