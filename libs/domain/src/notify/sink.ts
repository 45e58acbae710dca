import type { Config, EmailSink, Notice, Plain, Sink, Source } from '@cadre/contracts';
import { unknownName } from '../config/spelling.js';
import { Refusal } from '../refusal.js';
import { distinct } from '../text.js';

type Audience = Pick<Plain<Notice>, 'addressedTo'>;

/**
 * Whether a notice passes a sink's filters, and has somebody to go to there. A plan's notice quotes
 * all of its sources, so one that the filter leaves out and that is `local_only` holds it back.
 */
export function takes(
  sink: Plain<Sink>,
  notice: Plain<Notice>,
  sources: readonly Plain<Source>[],
): boolean {
  const passes = <Value>(wanted: readonly Value[], found: readonly Value[]): boolean =>
    wanted.length === 0 || wanted.some((value) => found.includes(value));
  const labels = notice.labels.map((label) => label.toLowerCase());
  const localOnly = sources.filter((each) => each.localOnly && notice.sources.includes(each.name));
  return (
    passes(sink.kinds, [notice.kind]) &&
    passes(sink.sources, notice.sources) &&
    localOnly.every(({ name }) => passes(sink.sources, [name])) &&
    passes(sink.labels, labels) &&
    passes(sink.addressedTo, notice.addressedTo) &&
    (sink.kind.case !== 'email' || recipientsOf(sink.kind.value, notice).length > 0)
  );
}

/** Anyone can mention any name, so mail goes only where the config says that it may. */
export function recipientsOf(sink: Plain<EmailSink>, { addressedTo }: Audience): string[] {
  if (addressedTo.length === 0) return sink.to;
  return distinct(addressedTo.flatMap((who) => addressOf(sink, who) ?? sink.to));
}

function addressOf({ users, domain }: Plain<EmailSink>, who: string): string | undefined {
  if (Object.hasOwn(users, who)) return users[who];
  const address = who.includes('@') ? who : `${who}@${domain}`;
  return isAddress(address) && address.endsWith(`@${domain}`) ? address : undefined;
}

/** One plain address, with nothing that a mail server could read as a second one or a route. */
export function isAddress(text: string): boolean {
  return text.length <= 254 && /^[\w.+'-]+@[a-z0-9][a-z0-9.-]*$/i.test(text);
}

/** The variables that hold a sink's secrets. */
export function secretsOfSink({ kind }: Plain<Sink>): string[] {
  switch (kind.case) {
    case 'webhook':
      return [kind.value.urlEnv, kind.value.secretEnv].filter(Boolean);
    case 'slack':
      return [kind.value.urlEnv];
    case 'email':
      return [kind.value.passwordEnv].filter(Boolean);
    case undefined:
      return [];
  }
}

export function sinkNamed({ notify }: Plain<Config>, name: string): Plain<Sink> | undefined {
  return notify.find((sink) => sink.name === name);
}

/** The named sink, or with no name all of them. */
export function sinksToTest(config: Plain<Config>, name: string): Plain<Sink>[] {
  if (config.notify.length === 0)
    throw new Refusal(
      'wrong_state',
      'there are no sinks: add one under `notify` in cadre.yaml, and run cadre apply',
    );
  return name === '' ? config.notify : [requireSink(config, name)];
}

export function requireSink(config: Plain<Config>, name: string): Plain<Sink> {
  const sink = sinkNamed(config, name.toLowerCase());
  if (sink) return sink;
  const names = config.notify.map((each) => each.name);
  throw new Refusal('not_found', unknownName('sink', name, names));
}
