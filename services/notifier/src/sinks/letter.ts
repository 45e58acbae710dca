import type { Notice, Plain } from '@cadre/contracts';
import { Refusal } from '@cadre/domain';

/** What one attempt at one sink has to go on. */
export interface Letter {
  readonly workspace: string;
  readonly notice: Plain<Notice>;
  /** Empty where the console's address is unknown. */
  readonly link: string;
  /** Addresses that have the notice already. */
  readonly reached: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
}

export function secretIn({ variables }: Letter, name: string): string {
  const value = variables[name]?.trim();
  if (value) return value;
  throw new Refusal('invalid', `${name} is not set for the notifier: set it, and start it again`);
}
