import { z } from 'zod';
import type { Metadata } from './gguf-header.js';
import { float32, text, uint32 } from './gguf-header.js';

const count = z.int().positive();
const plainRope = z.object({ rope_type: z.literal('default'), rope_theta: z.number().optional() });

/** What is left out here would load, and compute something other than what was trained. */
export const llamaConfig = z.object({
  model_type: z.literal('llama'),
  hidden_act: z.literal('silu').optional(),
  attention_bias: z.literal(false).optional(),
  mlp_bias: z.literal(false).optional(),
  rope_interleaved: z.literal(false).optional(),
  rope_scaling: z.null().optional(),
  rope_parameters: plainRope.nullish(),
  quantization_config: z.null().optional(),
  rope_theta: z.number().default(10_000),
  rms_norm_eps: z.number().default(1e-6),
  vocab_size: count,
  hidden_size: count,
  intermediate_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  max_position_embeddings: count,
  tie_word_embeddings: z.boolean().default(false),
});

export type LlamaConfig = z.infer<typeof llamaConfig>;

export interface TensorRule {
  /** Its name in safetensors. */
  readonly from: string;
  /** Its name in GGUF. */
  readonly to: string;
  readonly shape: readonly number[];
  readonly role: 'norm' | 'embedding' | 'weight';
  /** Set where each head's rows must be put in llama.cpp's order. */
  readonly rowsPerHead?: number;
}

function headsOf(config: LlamaConfig): { query: number; keyValue: number; size: number } {
  const query = config.num_attention_heads;
  const size = config.head_dim ?? config.hidden_size / query;
  return { query, keyValue: config.num_key_value_heads ?? query, size };
}

export function llamaTensors(config: LlamaConfig): TensorRule[] {
  const { hidden_size: hidden, intermediate_size: inner, vocab_size: vocabulary } = config;
  const { query, keyValue, size } = headsOf(config);
  const rule = (
    role: TensorRule['role'],
    from: string,
    to: string,
    ...shape: number[]
  ): TensorRule => ({
    role,
    from: `${from}.weight`,
    to: `${to}.weight`,
    shape,
  });
  const rotary = { rowsPerHead: size };

  const layers = Array.from({ length: config.num_hidden_layers }, (_, index) => {
    const [from, to] = [`model.layers.${index}`, `blk.${index}`];
    const weight = (name: string, ggufName: string, ...shape: number[]): TensorRule =>
      rule('weight', `${from}.${name}`, `${to}.${ggufName}`, ...shape);
    return [
      rule('norm', `${from}.input_layernorm`, `${to}.attn_norm`, hidden),
      { ...weight('self_attn.q_proj', 'attn_q', query * size, hidden), ...rotary },
      { ...weight('self_attn.k_proj', 'attn_k', keyValue * size, hidden), ...rotary },
      weight('self_attn.v_proj', 'attn_v', keyValue * size, hidden),
      weight('self_attn.o_proj', 'attn_output', hidden, query * size),
      rule('norm', `${from}.post_attention_layernorm`, `${to}.ffn_norm`, hidden),
      weight('mlp.gate_proj', 'ffn_gate', inner, hidden),
      weight('mlp.up_proj', 'ffn_up', inner, hidden),
      weight('mlp.down_proj', 'ffn_down', hidden, inner),
    ];
  });
  return [
    rule('embedding', 'model.embed_tokens', 'token_embd', vocabulary, hidden),
    ...layers.flat(),
    rule('norm', 'model.norm', 'output_norm', hidden),
    ...(config.tie_word_embeddings
      ? []
      : [rule('embedding', 'lm_head', 'output', vocabulary, hidden)]),
  ];
}

/** Saved by some versions of the training code, and derivable from the rest. */
export function isRedundant(tensor: string): boolean {
  return tensor === 'lm_head.weight' || tensor.endsWith('.rotary_emb.inv_freq');
}

/** Safetensors keeps a head's rotary pairs half a head apart; llama.cpp wants them side by side. */
export function interleaveHeads(
  values: Float32Array,
  columns: number,
  rowsPerHead: number,
): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const inHead = row % rowsPerHead;
    const from = row - inHead + (inHead >> 1) + (inHead % 2) * (rowsPerHead / 2);
    result.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return result;
}

export function llamaMetadata(config: LlamaConfig): Metadata {
  const heads = headsOf(config);
  return {
    'general.architecture': text('llama'),
    'llama.vocab_size': uint32(config.vocab_size),
    'llama.context_length': uint32(config.max_position_embeddings),
    'llama.embedding_length': uint32(config.hidden_size),
    'llama.feed_forward_length': uint32(config.intermediate_size),
    'llama.block_count': uint32(config.num_hidden_layers),
    'llama.attention.head_count': uint32(heads.query),
    'llama.attention.head_count_kv': uint32(heads.keyValue),
    'llama.attention.key_length': uint32(heads.size),
    'llama.attention.value_length': uint32(heads.size),
    'llama.attention.layer_norm_rms_epsilon': float32(config.rms_norm_eps),
    'llama.rope.dimension_count': uint32(heads.size),
    'llama.rope.freq_base': float32(config.rope_parameters?.rope_theta ?? config.rope_theta),
  };
}
