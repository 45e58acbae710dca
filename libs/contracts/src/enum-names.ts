type Enum = Readonly<Record<string, string | number>>;

/** The manual's word for an enum value: `Status.IN_REVIEW` is `in_review`. */
export function nameOf(type: Enum, value: number): string {
  return String(type[value] ?? value).toLowerCase();
}

/** Every word of an enum, without `unspecified`. */
export function namesOf(type: Enum): string[] {
  return Object.entries(type)
    .filter(([, value]) => typeof value === 'number' && value !== 0)
    .map(([name]) => name.toLowerCase());
}

/** The value that a word names, in any letter case. */
export function valueOf<Type extends Enum>(type: Type, name: string): Type[keyof Type] | undefined {
  const value = type[name.toUpperCase()];
  return typeof value === 'number' && value !== 0 ? (value as Type[keyof Type]) : undefined;
}
