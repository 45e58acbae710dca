import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Argument, InvalidArgumentError, Option } from 'commander';
import { namesOf, valueOf } from '@cadre/contracts';

type Enum = Parameters<typeof namesOf>[0];

export function repeated(flags: string, description: string): Option {
  const add = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return new Option(flags, `${description} (repeatable)`).argParser(add);
}

/** An option that takes one of the manual's words, in any letter case, and gives its enum value. */
export function choice(flags: string, description: string, type: Enum): Option {
  return new Option(flags, `${description}: ${namesOf(type).join(', ')}`).argParser((word) =>
    enumValue(type, word),
  );
}

/** Like `choice`, but repeatable, and with commas between words. */
export function choices(flags: string, description: string, type: Enum): Option {
  return choice(flags, description, type).argParser((list, earlier?: unknown[]) => [
    ...(earlier ?? []),
    ...list.split(',').map((word) => enumValue(type, word)),
  ]);
}

function enumValue(type: Enum, word: string): unknown {
  const value = valueOf(type, word.trim().replaceAll('-', '_'));
  if (value === undefined)
    throw new InvalidArgumentError(`Use one of: ${namesOf(type).join(', ')}.`);
  return value;
}

export function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError('Use a number from 0 to 65535.');
  }
  return Number(text);
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d{1,9}$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Use a whole number from ${least}.`);
    return Number(text);
  };
}

export function existingFile(path: string): string {
  if (!existsSync(path)) throw new InvalidArgumentError('There is no such file.');
  return path;
}

export function inExistingFolder(path: string): string {
  if (!existsSync(dirname(path))) throw new InvalidArgumentError('There is no such folder.');
  return path;
}

export function issueId(): Argument {
  return new Argument('<id>', 'an issue or an epic');
}
