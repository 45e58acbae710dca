/** What a model was asked, in any wire format. */
export interface Asked {
  /** All that the user's side has said. */
  readonly prompt: string;
  readonly tools: string[];
  readonly results: string[];
}

export interface Said {
  /** In chunks. */
  readonly text: string[];
  readonly calls: [name: string, input: unknown][];
  readonly tokens: [input: number, output: number];
}

interface Format {
  readonly path: RegExp;
  read(body: never): Asked;
  write(said: Said, id: string): object[];
}

interface Named {
  name: string;
}

interface AnthropicBody {
  tools?: Named[];
  messages: { role: string; content: { text?: string; content?: string }[] }[];
}

const anthropic: Format = {
  path: /^\/v1\/messages$/,
  read({ tools = [], messages }: AnthropicBody) {
    const parts = messages.filter(({ role }) => role === 'user').flatMap(({ content }) => content);
    return {
      prompt: parts.flatMap(({ text }) => text ?? []).join('\n'),
      tools: tools.map(({ name }) => name),
      results: parts.flatMap(({ content }) => content ?? []),
    };
  },
  write({ text, calls, tokens: [input, output] }, id) {
    const block = (index: number, start: object, deltas: object[]): object[] => [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    return [
      { type: 'message_start', message: { id, role: 'assistant', usage: { input_tokens: input } } },
      ...block(
        0,
        { type: 'text', text: '' },
        text.map((chunk) => ({ type: 'text_delta', text: chunk })),
      ),
      ...calls.flatMap(([name, args], at) =>
        block(at + 1, { type: 'tool_use', id: `${id}_${at}`, name, input: {} }, [
          { type: 'input_json_delta', partial_json: JSON.stringify(args) },
        ]),
      ),
      {
        type: 'message_delta',
        delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: output },
      },
      { type: 'message_stop' },
    ];
  },
};

interface OpenAiBody {
  tools?: { function: Named }[];
  messages: { role: string; content: string }[];
}

const openAi: Format = {
  path: /^\/v1\/chat\/completions$/,
  read({ tools = [], messages }: OpenAiBody) {
    const from = (wanted: string): string[] =>
      messages.filter(({ role }) => role === wanted).map(({ content }) => content);
    return {
      prompt: from('user').join('\n'),
      tools: tools.map((tool) => tool.function.name),
      results: from('tool'),
    };
  },
  write: ({ text, calls, tokens: [input, output] }, id) => [
    ...text.map((content) => ({ choices: [{ delta: { content } }] })),
    ...calls.map(([name, args], index) => ({
      choices: [
        {
          delta: {
            tool_calls: [
              { index, id: `${id}_${index}`, function: { name, arguments: JSON.stringify(args) } },
            ],
          },
        },
      ],
    })),
    { choices: [{ delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }] },
    { choices: [], usage: { prompt_tokens: input, completion_tokens: output } },
  ],
};

interface GeminiBody {
  tools?: { functionDeclarations?: Named[] }[];
  contents: { role: string; parts: { text?: string; functionResponse?: { response: object } }[] }[];
}

const gemini: Format = {
  path: /:streamGenerateContent/,
  read({ tools = [], contents }: GeminiBody) {
    const parts = contents
      .filter(({ role }) => role === 'user')
      .flatMap((content) => content.parts);
    return {
      prompt: parts.flatMap(({ text }) => text ?? []).join('\n'),
      tools: tools.flatMap(({ functionDeclarations = [] }) =>
        functionDeclarations.map(({ name }) => name),
      ),
      results: parts.flatMap(({ functionResponse }) =>
        functionResponse ? [JSON.stringify(functionResponse.response)] : [],
      ),
    };
  },
  write({ text, calls, tokens: [input, output] }) {
    const parts = [
      ...text.map((chunk) => ({ text: chunk })),
      ...calls.map(([name, args]) => ({ functionCall: { name, args } })),
    ];
    return [
      {
        candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
        usageMetadata: { promptTokenCount: input, candidatesTokenCount: output },
      },
    ];
  },
};

export const FORMATS = [anthropic, openAi, gemini];
