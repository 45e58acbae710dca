import type { Config } from '@cadre/contracts';
import { distinct } from '@cadre/domain';

export interface Completion {
  name: string;
  title: string;
  isPerson: boolean;
}

const SHOWN = 6;

/** What follows the `@` that the text ends on, if it ends on a mention. */
export function typedMention(beforeCaret: string): string | undefined {
  return /(?:^|[\s(])@([\p{L}\p{N}._-]*)$/u.exec(beforeCaret.slice(-200))?.[1];
}

/** Members, and the people that the config names, with a word that begins so. */
export function completions(typed: string, config: Config): Completion[] {
  const people = distinct([
    ...config.approvers,
    ...config.sources.flatMap(({ approvers }) => approvers),
    ...Object.keys(config.access),
  ]).filter((name) => !name.includes(':'));
  const wanted = typed.toLowerCase();
  const fits = (text: string): boolean =>
    [text, ...text.split(/[\s-]/)].some((word) => word.toLowerCase().startsWith(wanted));
  return [
    ...config.members
      .filter(({ id, name }) => fits(id) || fits(name))
      .map(({ id, title }) => ({ name: id, title, isPerson: false })),
    ...people.filter(fits).map((name) => ({ name, title: 'is notified', isPerson: true })),
  ].slice(0, SHOWN);
}
