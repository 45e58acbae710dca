import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { issueMessages } from '../chat/issue-messages.js';
import { anIssue } from '../issue/issue-story.test-support.js';
import { aWorkspace, Story } from '../scenario.test-support.js';
import type { Workspace } from '../workspace/workspace.js';
import {
  beginAttempt,
  deliveryTo,
  dismissDelivery,
  endAttempt,
  failedDeliveries,
  parseDeliveryId,
  retryDelivery,
  type SinkAnswer,
} from './deliveries.js';
import { messageAggregate, type PostedMessage } from './message.js';
import { postMessage } from './notice.js';
import { aSink } from './sinks.test-support.js';

const TAKEN: SinkAnswer = { kind: 'taken' };
const DOWN = { kind: 'failed', error: 'it answered 503' } as const;
const SINK = aSink('slack');
const HOUR = 3_600_000;

/** A notice that arose at time 0, on its way to the sink `slack`. */
class DeliveryStory extends Story<PostedMessage> {
  now = 0;

  get delivery() {
    return deliveryTo(this.state, 'slack')!;
  }

  get duties() {
    return messageAggregate.duties?.(this.state);
  }

  begun(changes: Partial<Workspace> = {}) {
    const workspace = { ...this.workspace, ...changes };
    return this.when((message) => beginAttempt(message, workspace, 'slack', this.now));
  }

  ended(answer: SinkAnswer, attempt = this.delivery) {
    return this.when((message) => endAttempt(message, SINK, attempt, answer, this.now));
  }

  /** Waits until it is due. */
  attempted(answer: SinkAnswer) {
    this.now = Math.max(this.now, this.delivery.dueAt);
    return this.begun().ended(answer);
  }

  retried() {
    return this.when((message) => retryDelivery(message, this.workspace, 'slack'));
  }
}

function aDelivery(...others: string[]) {
  const workspace = aWorkspace({ notify: [SINK, ...others.map((name) => aSink(name))] });
  const { state, last } = anIssue().cancelled();
  return new DeliveryStory(messageAggregate, 'm-1', workspace).given(
    ...postMessage(issueMessages(state, last)[0]!, { id: 'n-1', timeMs: 0 }, workspace.config),
  );
}

describe('a delivery', () => {
  test("is the notifier's duty until its sink takes it, and is then never sent again", () => {
    const story = aDelivery();
    expect(story.duties).toEqual([{ service: 'notifier', from: 0 }]);
    expect(story.attempted(TAKEN).duties).toEqual([]);
    story.now = Infinity;
    expect(story.begun().last).toEqual([]);
    expect(() => story.retried()).toThrow('has been delivered');
  });

  test('to one sink leaves that to another due', () => {
    expect(aDelivery('other').attempted(DOWN).duties).toEqual([{ service: 'notifier', from: 0 }]);
  });

  test('backs off for a day, and is then given up', () => {
    const story = aDelivery().times(12, (each) => each.attempted(DOWN));
    const retries = story.all('deliveryFailed').map(({ retryAtMs }) => retryAtMs);
    expect(retries.slice(0, 4)).toEqual([1_000, 5_000, 21_000, 85_000]);
    expect(Math.round(story.now / HOUR)).toBe(24);
    expect([retries.at(-1), story.duties]).toEqual([undefined, []]);
    expect(failedDeliveries(story.state)).toMatchObject([{ attempts: 12, error: DOWN.error }]);
  });

  test('waits for as long as its sink asks', () => {
    const story = aDelivery().attempted({ ...DOWN, waitMs: 30_000 });
    story.now = 29_999;
    expect(story.begun().last).toEqual([]);
    story.now = 30_000;
    expect(story.begun().delivery.attempts).toBe(2);
  });

  test('that is refused for good is given up, and a retry starts afresh for those it has not reached', () => {
    const story = aDelivery().attempted({ ...DOWN, final: true, reached: ['a@example.com'] });
    expect(story.delivery.stage).toBe('given_up');
    expect(story.retried().attempted(DOWN).delivery).toMatchObject({
      stage: 'waiting',
      attempts: 1,
      reached: ['a@example.com'],
    });
    expect(failedDeliveries(story.attempted(TAKEN).state)).toEqual([]);
  });

  test('that is dismissed leaves the list, even while an attempt is under way', () => {
    const story = aDelivery().attempted(DOWN).retried().begun();
    const attempt = story.delivery;
    story.when((message) => dismissDelivery(message, 'slack')).ended(DOWN, attempt);
    expect([failedDeliveries(story.state), story.duties]).toEqual([[], []]);
  });

  test('to a sink that has left the config is given up', () => {
    const story = aDelivery().begun(aWorkspace());
    expect(story.delivery).toMatchObject({ stage: 'given_up', attempts: 0 });
    expect(() => retryDelivery(story.state, aWorkspace(), 'slack')).toThrow('dismiss');
  });

  test('from before a restore is held back, until a user retries it', () => {
    expect(aDelivery().begun({ restored: { wasPaused: false } }).delivery.stage).toBe('given_up');
    const story = aDelivery().begun({ reconciledAt: 1 });
    expect(story.delivery.error).toContain('restore');
    expect(story.retried().begun({ reconciledAt: 1 }).delivery.stage).toBe('sending');
  });

  test.each(['m-1', 'm-1:', ':slack', 'm-1:slack:more', 'm-1:other'])('%s names none', (id) => {
    const { state } = aDelivery();
    expect(() => dismissDelivery(state, parseDeliveryId(id).sink)).toThrow('there is no delivery');
  });
});

describe('an attempt', () => {
  test('keeps other notifiers and retries away, until it counts as lost', () => {
    const story = aDelivery().begun();
    story.now = 19_999;
    expect([story.begun().last, story.retried().last]).toEqual([[], []]);
    story.now = 20_000;
    expect(story.begun().delivery.attempts).toBe(2);
  });

  test('that was taken for lost still counts if it succeeded, but not if it failed', () => {
    const story = aDelivery().begun();
    const lost = story.delivery;
    story.now = lost.dueAt;
    expect(story.begun().ended(DOWN, lost).last).toEqual([]);
    expect(story.ended(TAKEN, lost).delivery.stage).toBe('delivered');
  });

  test('however it goes, leaves its notice delivered, due or on the list', () => {
    const steps: ((story: DeliveryStory) => unknown)[] = [
      (story) => story.begun(),
      (story) => story.begun({ reconciledAt: Infinity }),
      (story) => story.ended(DOWN),
      (story) => story.ended({ ...DOWN, final: true }),
      (story) => story.delivery.stage === 'delivered' || story.retried(),
      (story) => story.ended(TAKEN),
      (story) => (story.now += HOUR),
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...steps), { maxLength: 40 }), (taken) => {
        const story = aDelivery();
        for (const step of taken) step(story);
        const owed = [...story.duties!, ...failedDeliveries(story.state)].length > 0;
        expect(story.all('deliverySucceeded')).toHaveLength(owed ? 0 : 1);
      }),
      { seed: 1 },
    );
  });
});
