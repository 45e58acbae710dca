import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { ApiRuntime, Plain } from '@cadre/contracts';
import type { LanguageModel } from 'ai';

const ANTHROPIC_URL = 'https://api.anthropic.com';

// The SDK would print its warnings into the service's log.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Every setting is passed, so that the SDK takes none from the server's environment. */
export function modelOf(
  { provider, baseUrl, model }: Plain<ApiRuntime>,
  apiKey: string,
): LanguageModel {
  // A redirect would take the key to a host that the config does not name.
  const direct: typeof fetch = (url, init) => fetch(url, { ...init, redirect: 'manual' });
  if (provider === 'anthropic') {
    const baseURL = `${(baseUrl || ANTHROPIC_URL).replace(/(\/v1)?\/?$/, '')}/v1`;
    return createAnthropic({ baseURL, apiKey, fetch: direct })(model);
  }
  return createOpenAICompatible({
    name: provider,
    baseURL: baseUrl,
    apiKey,
    includeUsage: true,
    fetch: direct,
  })(model);
}
