/** What lies at a path of keys in parsed JSON, TOML or YAML, whatever shape the file really has. */
export function fieldOf(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => tableOf(value)[key], data);
}

export function tableOf(value: unknown): Readonly<Record<string, unknown>> {
  const isTable = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isTable ? (value as Record<string, unknown>) : {};
}

export function keysOf(data: unknown, ...keys: string[]): string[] {
  return Object.keys(tableOf(fieldOf(data, ...keys)));
}

export function stringsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
