import type { Metadata } from './gguf-header.js';
import { llamaConfig, llamaMetadata, llamaTensors, type TensorRule } from './llama-layout.js';
import { parseModelFile, type ReadModelFile } from './model-files.js';
import { tokenizerConfig, tokenizerFile, vocabularyMetadata } from './vocabulary.js';
import type { z } from 'zod';

export const DESCRIPTION_FILES = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'chat_template.jinja',
] as const;

/** Everything about a model but its weights. Refuses one that cannot be converted rightly. */
export async function describeModel(
  read: ReadModelFile,
): Promise<{ metadata: Metadata; tensors: TensorRule[] }> {
  const parse = async <T>(
    name: (typeof DESCRIPTION_FILES)[number],
    schema: z.ZodType<T>,
  ): Promise<T> => parseModelFile(name, await read(name), schema);

  const config = await parse('config.json', llamaConfig);
  const tokenizer = await parse('tokenizer.json', tokenizerFile);
  const settings = await parse('tokenizer_config.json', tokenizerConfig);
  const chat_template = (await read('chat_template.jinja')) ?? settings.chat_template;
  const vocabulary = vocabularyMetadata(
    tokenizer,
    { ...settings, chat_template },
    config.vocab_size,
  );
  return { metadata: { ...llamaMetadata(config), ...vocabulary }, tensors: llamaTensors(config) };
}
