export interface TinyTensor {
  readonly shape: number[];
  readonly values: Float32Array;
}

export type TinyFiles = Record<string, string | Uint8Array>;

export const TINY_CONFIG = {
  model_type: 'llama',
  vocab_size: 4,
  hidden_size: 32,
  intermediate_size: 64,
  num_hidden_layers: 1,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  max_position_embeddings: 64,
};

export const TINY_TOKENIZER = {
  added_tokens: [{ id: 0, content: '<end>', special: true }],
  pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false },
  model: { type: 'BPE', vocab: { a: 1, b: 2, ab: 3 }, merges: [['a', 'b']] },
};

export function tinyTensors(): Record<string, TinyTensor> {
  const layer = 'model.layers.0';
  const shapes = {
    'model.embed_tokens': [4, 32],
    [`${layer}.input_layernorm`]: [32],
    [`${layer}.self_attn.q_proj`]: [32, 32],
    [`${layer}.self_attn.k_proj`]: [16, 32],
    [`${layer}.self_attn.v_proj`]: [16, 32],
    [`${layer}.self_attn.o_proj`]: [32, 32],
    [`${layer}.post_attention_layernorm`]: [32],
    [`${layer}.mlp.gate_proj`]: [64, 32],
    [`${layer}.mlp.up_proj`]: [64, 32],
    [`${layer}.mlp.down_proj`]: [32, 64],
    'model.norm': [32],
    lm_head: [4, 32],
  };
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape], seed) => {
      const length = shape.reduce((product, size) => product * size);
      const values = Float32Array.from({ length }, (_, at) => (((at * 37 + seed) % 61) - 30) / 16);
      return [`${name}.weight`, { shape, values }];
    }),
  );
}

export function safetensors(
  tensors: Record<string, TinyTensor>,
  dtype = 'F32',
  encode = (values: Float32Array): ArrayBufferLike => values.buffer,
): Buffer {
  const header: Record<string, unknown> = { __metadata__: { format: 'pt' } };
  let offset = 0;
  const data = Object.entries(tensors).map(([name, { shape, values }]) => {
    const bytes = Buffer.from(encode(values));
    header[name] = { dtype, shape, data_offsets: [offset, (offset += bytes.length)] };
    return bytes;
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

/** A model of the Llama layout, a few kilobytes in size. */
export function tinyModel(): TinyFiles {
  return {
    'config.json': JSON.stringify(TINY_CONFIG),
    'tokenizer.json': JSON.stringify(TINY_TOKENIZER),
    'tokenizer_config.json': JSON.stringify({
      eos_token: '<end>',
      chat_template: '{{ messages }}',
    }),
    'model.safetensors': safetensors(tinyTensors()),
  };
}

export function tinyShardedModel(): TinyFiles {
  const tensors = Object.entries(tinyTensors());
  const shardOf = (index: number): string => `part-${index % 2}.safetensors`;
  const shard = (name: string): Buffer =>
    safetensors(Object.fromEntries(tensors.filter((_, index) => shardOf(index) === name)));
  const files = tinyModel();
  delete files['model.safetensors'];
  const weight_map = Object.fromEntries(tensors.map(([name], index) => [name, shardOf(index)]));
  return {
    ...files,
    'model.safetensors.index.json': JSON.stringify({ weight_map }),
    [shardOf(0)]: shard(shardOf(0)),
    [shardOf(1)]: shard(shardOf(1)),
  };
}
