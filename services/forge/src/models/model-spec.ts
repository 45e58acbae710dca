import { resolve } from 'node:path';
import { Refusal } from '@cadre/domain';

export const DEFAULT_MODELS = [
  'hf:Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/qwen2.5-coder-1.5b-instruct-q4_k_m.gguf',
  'hf:HuggingFaceTB/SmolLM2-1.7B-Instruct',
] as const;

export type ModelSpec =
  | { readonly kind: 'hub-file'; readonly repo: string; readonly file: string }
  | { readonly kind: 'hub-repo'; readonly repo: string }
  | { readonly kind: 'path'; readonly path: string };

/** Names from a hub become paths in the cache, so none may climb out of it. */
export const SAFE_NAME = /^\w[\w.+-]*$/;

export function parseModelSpec(text: string): ModelSpec {
  if (!text.startsWith('hf:')) return { kind: 'path', path: resolve(text) };

  const parts = text.slice('hf:'.length).split('/');
  const repo = parts.slice(0, 2).join('/');
  const file = parts.slice(2).join('/');
  const wellFormed = parts.length >= 2 && parts.every((part) => SAFE_NAME.test(part));
  if (wellFormed && file === '') return { kind: 'hub-repo', repo };
  if (wellFormed && file.endsWith('.gguf')) return { kind: 'hub-file', repo, file };
  throw new Refusal(
    'invalid',
    `${JSON.stringify(text)} names no model: use hf:OWNER/REPO, hf:OWNER/REPO/FILE.gguf or a path`,
  );
}
