import { z } from 'zod';
import { flag, int32s, type Metadata, text, texts, uint32 } from './gguf-header.js';
import { unconvertible } from './model-files.js';

const off = z.literal(false).optional();
const noAffix = z.literal('').nullish();

export const tokenizerFile = z.object({
  model: z.object({
    type: z.literal('BPE'),
    byte_fallback: z.literal(false, 'it is a SentencePiece tokenizer').optional(),
    continuing_subword_prefix: noAffix,
    end_of_word_suffix: noAffix,
    ignore_merges: z.boolean().default(false),
    vocab: z.record(z.string(), z.int().nonnegative()),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])),
  }),
  normalizer: z.null().optional(),
  pre_tokenizer: z.unknown(),
  added_tokens: z
    .array(
      z.object({
        id: z.int().nonnegative(),
        content: z.string(),
        special: z.boolean(),
        lstrip: off,
        rstrip: off,
        single_word: off,
      }),
    )
    .default([]),
});

const tokenText = z.union([
  z.string(),
  z.object({ content: z.string() }).transform((token) => token.content),
]);

export const tokenizerConfig = z.object({
  bos_token: tokenText.nullish(),
  eos_token: tokenText,
  chat_template: z.string().nullish(),
});

const byteLevel = (splits: boolean): z.ZodType =>
  z.object({
    type: z.literal('ByteLevel'),
    add_prefix_space: z.literal(false),
    use_regex: z.boolean().default(true).pipe(z.literal(splits)),
  });
const sequence = (first: z.ZodType, second: z.ZodType): z.ZodType =>
  z.object({ type: z.literal('Sequence'), pretokenizers: z.tuple([first, second]) });

const digits = z.object({ type: z.literal('Digits'), individual_digits: z.literal(true) });
export const LLAMA_3_PATTERN = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const llama3Split = z.object({
  type: z.literal('Split'),
  pattern: z.object({ Regex: z.literal(LLAMA_3_PATTERN) }),
  behavior: z.literal('Isolated'),
  invert: off,
});

/** llama.cpp has its ways of splitting text built in, by name. Any other would tokenise wrongly. */
const SPLITTERS = [
  { name: 'gpt-2', ignoresMerges: false, shape: byteLevel(true) },
  { name: 'smollm', ignoresMerges: false, shape: sequence(digits, byteLevel(true)) },
  { name: 'llama-bpe', ignoresMerges: true, shape: sequence(llama3Split, byteLevel(false)) },
];

const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4, unused: 5 };

export function vocabularyMetadata(
  { model, pre_tokenizer, added_tokens }: z.infer<typeof tokenizerFile>,
  config: z.infer<typeof tokenizerConfig>,
  size: number,
): Metadata {
  const splitter = SPLITTERS.find(
    ({ shape, ignoresMerges }) =>
      ignoresMerges === model.ignore_merges && shape.safeParse(pre_tokenizer).success,
  );
  if (!splitter) throw unconvertible('its pre_tokenizer is not that of GPT-2, SmolLM or Llama 3');
  if (!config.chat_template)
    throw unconvertible('it has no chat template, so it takes no instructions');

  // The embedding table is often padded beyond the last token.
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN_TYPE.unused);
  const define = (id: number, token: string, type: number): void => {
    if (id >= size) throw unconvertible(`its tokenizer has more than the model's ${size} tokens`);
    tokens[id] = token;
    types[id] = type;
  };
  for (const [token, id] of Object.entries(model.vocab)) define(id, token, TOKEN_TYPE.normal);
  for (const { id, content, special } of added_tokens) {
    define(id, content, special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined);
  }
  const idOf = (token: string): number => {
    if (!tokens.includes(token)) throw unconvertible(`its vocabulary lacks ${token}`);
    return tokens.indexOf(token);
  };

  return {
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text(splitter.name),
    'tokenizer.ggml.tokens': texts(tokens),
    'tokenizer.ggml.token_type': int32s(types),
    'tokenizer.ggml.merges': texts(model.merges.map((merge) => [merge].flat().join(' '))),
    'tokenizer.ggml.bos_token_id': uint32(idOf(config.bos_token ?? config.eos_token)),
    'tokenizer.ggml.eos_token_id': uint32(idOf(config.eos_token)),
    // The chat template writes the first token itself.
    'tokenizer.ggml.add_bos_token': flag(false),
    'tokenizer.chat_template': text(config.chat_template),
  };
}
