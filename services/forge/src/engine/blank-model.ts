import { F32 } from '../conversion/encodings.js';
import { ggufHeader, text, texts } from '../conversion/gguf-header.js';
import { llamaConfig, llamaMetadata, llamaTensors } from '../conversion/llama-layout.js';
import { sizeOf } from '../conversion/safetensors.js';

/** A GGUF file of one small layer of zeros. It says nothing, but running it takes real kernels. */
export function blankModel(): Buffer {
  const config = llamaConfig.parse({
    model_type: 'llama',
    vocab_size: 64,
    hidden_size: 64,
    intermediate_size: 64,
    num_hidden_layers: 1,
    num_attention_heads: 1,
    max_position_embeddings: 256,
  });
  const tensors = llamaTensors(config).map(({ to, shape }) => ({
    name: to,
    shape,
    type: F32.type,
    bytes: sizeOf(shape) * F32.bytesPerValue,
  }));
  const vocabulary = {
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text('gpt-2'),
    'tokenizer.ggml.tokens': texts(Array.from({ length: config.vocab_size }, (_, id) => `${id}`)),
    'tokenizer.ggml.merges': texts(['1 0']),
  };
  return Buffer.concat([
    ggufHeader({ ...llamaMetadata(config), ...vocabulary }, tensors),
    ...tensors.map(({ bytes }) => Buffer.alloc(bytes)),
  ]);
}
