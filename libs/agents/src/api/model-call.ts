import {
  streamText,
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  type ToolSet,
} from 'ai';
import type { ToolCall } from './toolbox.js';

export interface ModelRequest {
  readonly model: LanguageModel;
  readonly messages: ModelMessage[];
  readonly tools: ToolSet;
  readonly maxOutputTokens: number;
  readonly signal: AbortSignal;
  readonly idleTimeoutMs: number;
  readonly onText: (text: string) => void;
}

export interface Reply {
  readonly messages: ModelMessage[];
  readonly calls: readonly ToolCall[];
  readonly usage: LanguageModelUsage;
  readonly cutShort: boolean;
}

export class Silence extends Error {}

/** One streamed call. It throws the provider's error, the signal's reason, or `Silence`. */
export async function callModel({
  signal,
  idleTimeoutMs,
  onText,
  ...request
}: ModelRequest): Promise<Reply> {
  const silent = new AbortController();
  const timer = setTimeout(() => silent.abort(new Silence()), idleTimeoutMs);
  const abortSignal = AbortSignal.any([signal, silent.signal]);
  try {
    const result = streamText({
      ...request,
      abortSignal,
      maxRetries: 0,
      includeRawChunks: true,
      onError: () => undefined,
    });
    for await (const part of result.fullStream) {
      timer.refresh();
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') onText(part.text);
    }
    abortSignal.throwIfAborted();
    const { messages } = await result.response;
    return {
      messages: messages.filter(({ role }) => role === 'assistant'),
      calls: await result.toolCalls,
      usage: await result.usage,
      cutShort: (await result.finishReason) === 'length',
    };
  } catch (error) {
    abortSignal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
