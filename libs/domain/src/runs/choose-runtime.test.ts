import { RiskLevel, Tier } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { anIssue, WANTS_CHANGES } from '../issue/issue-story.test-support.js';
import { aChange, aMember, aSource, aTeam, FAILED, INTERRUPTED } from '../scenario.test-support.js';

const LOCAL = { localRuntime: 'forge' };
const escalating = () => anIssue(LOCAL).attempts(FAILED);

describe('who goes first', () => {
  test.each([
    ['by default', LOCAL, {}, 'forge'],
    ['with no routing.local', {}, {}, 'premium'],
    ['at max_local_risk', LOCAL, { title: 'Refactor the greeting' }, 'forge'],
    ['above it', LOCAL, { title: 'Change authentication' }, 'premium'],
    [
      'above a lower one',
      { ...LOCAL, maxLocalRisk: RiskLevel.LOW },
      { title: 'Refactor the greeting' },
      'premium',
    ],
    ['for the premium tier', LOCAL, { tier: Tier.PREMIUM }, 'premium'],
    ['with require_approval_for_local', { ...LOCAL, requireApprovalForLocal: true }, {}, 'premium'],
  ])('%s', (_, settings, draft, runtime) => {
    expect(anIssue(settings, draft).running().state.live).toMatchObject({
      runtime,
      escalation: false,
    });
  });

  test('going direct is no escalation: it has its attempts, premium_fallback or not', () => {
    const issue = anIssue({ ...LOCAL, premiumFallback: false }, { tier: Tier.PREMIUM })
      .attempts(FAILED)
      .attempts(FAILED);
    expect([issue.runtimes, issue.standing]).toEqual([
      ['premium', 'premium'],
      'blocked: needs_help',
    ]);
  });

  test('an interrupted Forge tries again', () => {
    expect(anIssue(LOCAL).attempts(INTERRUPTED).running().runtimes).toEqual(['forge', 'forge']);
  });
});

describe('the one escalation', () => {
  test.each([FAILED, { kind: 'blocked', cause: 'too large' } as const])(
    'follows a Forge that ends $kind, and is told what it tried',
    (ending) => {
      const issue = anIssue({ ...LOCAL, maxAttempts: 1 })
        .attempts(ending)
        .running();
      expect(issue.state.live).toMatchObject({ runtime: 'premium', escalation: true });
      expect(issue.state.feedback).toEqual([expect.stringContaining(ending.cause)]);
    },
  );

  test('is one execution, however many attempts are allowed', () => {
    const issue = anIssue({ ...LOCAL, maxAttempts: 5 })
      .attempts(FAILED)
      .attempts(FAILED);
    expect(issue.standing).toBe('blocked: needs_help');
    expect(issue.lastComment).toContain('escalation failed');
  });

  test('carries on after an interruption or a question, and is counted once', () => {
    const issue = escalating()
      .attempts(INTERRUPTED)
      .attempts({ kind: 'question', question: 'Sure?', work: aChange() });
    issue.commented('@backend yes.').executed();
    expect(issue.runtimes).toEqual(['forge', 'premium', 'premium', 'premium']);
    expect(issue.state.runs.filter(({ escalation }) => escalation)).toHaveLength(1);
  });

  test('is not given again in a later round', () => {
    const issue = escalating().executed().reviewed(WANTS_CHANGES).attempts(FAILED);
    expect([issue.runtimes, issue.standing]).toEqual([
      ['forge', 'premium', 'forge'],
      'blocked: needs_help',
    ]);
    expect(issue.lastComment).toContain('escalation is spent');
  });

  test('is not given with premium_fallback off', () => {
    const issue = anIssue({ ...LOCAL, premiumFallback: false }).attempts(FAILED);
    expect(issue.standing).toBe('blocked: needs_help');
    expect(issue.lastComment).toContain('premium_fallback is off');
  });

  test.each(['backend', 'frontend'])("a member's mention of %s buys no premium run", (member) => {
    const off = anIssue({ ...LOCAL, premiumFallback: false }).attempts(FAILED);
    expect(off.commented(`@${member}`, 'member:ceo').running().runtimes).toEqual([
      'forge',
      'forge',
    ]);

    const spent = escalating()
      .attempts(FAILED)
      .commented(`@${member}`, 'member:ceo')
      .attempts(FAILED);
    expect(spent.commented(`@${member}`, 'member:ceo').running().runtimes).toEqual([
      'forge',
      'premium',
      'forge',
      'forge',
    ]);
  });

  test("a user's retry starts a new life, with the Forge first and an escalation again", () => {
    const issue = escalating().attempts(FAILED).retried().attempts(FAILED).running();
    expect(issue.runtimes).toEqual(['forge', 'premium', 'forge', 'premium']);
    expect(issue.state.live?.escalation).toBe(true);
  });
});

describe('with no outside service', () => {
  test.each([
    [
      'the Forge is the member’s own runtime',
      { ...LOCAL, members: aTeam('ceo', aMember('backend', { runtime: 'forge' })) },
    ],
    ['the source is local only', { sources: [aSource('api', { localOnly: true })] }],
  ])('attempts apply where %s, whatever the risk and tier', (_, settings) => {
    const issue = anIssue(settings, { title: 'Change authentication', tier: Tier.PREMIUM })
      .attempts(FAILED)
      .attempts(FAILED);
    expect([issue.runtimes, issue.standing]).toEqual([['forge', 'forge'], 'blocked: needs_help']);
  });

  test('the review of a local-only source uses the Forge too', () => {
    const issue = anIssue({ sources: [aSource('api', { localOnly: true })] })
      .executed()
      .reviewing();
    expect(issue.state.live?.runtime).toBe('forge');
  });
});
