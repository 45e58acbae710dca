import { create } from '@bufbuild/protobuf';
import { ForgeFinishedSchema, ForgeProgressSchema, ForgeStartedSchema } from '@cadre/contracts';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { ForgeQueue } from './forge-queue.js';
import { QueuedModel } from './queued-model.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const question = { system: '', turns: ['Hello'], maxTokens: 5 };

/** A Forge that takes an hour to get its model, and four seconds to answer. */
const slowForge: Pick<ForgeQueue, 'submit'> = {
  async submit(_, onEvent, signal) {
    for (const doneBytes of [0, 1e6, 5e8, 1e9]) {
      onEvent({
        case: 'progress',
        value: create(ForgeProgressSchema, {
          model: 'm',
          phase: 'download',
          doneBytes,
          totalBytes: 1e9,
        }),
      });
    }
    vi.advanceTimersByTime(3_600_000);
    onEvent({
      case: 'started',
      value: create(ForgeStartedSchema, { model: '/models/tuned.gguf' }),
    });
    vi.advanceTimersByTime(4000);
    signal.throwIfAborted();
    onEvent({ case: 'text', value: 'Hi' });
    return create(ForgeFinishedSchema, { text: 'Hi', inputTokens: 7, outputTokens: 2 });
  },
};

test("only the model's own time counts against the limit, summed over a run's questions", async () => {
  const model = new QueuedModel(slowForge, '', {
    say() {},
    meter() {},
    signal: new AbortController().signal,
    timeoutMs: 10_000,
  });
  await model.ask(question);
  await model.ask(question);
  await expect(model.ask(question)).rejects.toThrow('time limit of 10 s');
  expect(model.usage).toEqual({ model: 'tuned.gguf', inputTokens: 14, outputTokens: 4 });
});

test('watchers see the download, the model and its words', async () => {
  let said = '';
  const run = {
    say: (text: string) => (said += text),
    meter() {},
    signal: new AbortController().signal,
    timeoutMs: 10_000,
  };
  await new QueuedModel(slowForge, '', run).ask(question);
  expect(said.split('\n')).toEqual([
    ...[0, 50, 100].map((percent) => `Downloading m: ${percent}% of 1000 MB`),
    'Model: tuned.gguf',
    'Hi',
    '',
  ]);
});
