import { MailTls, NoticeKind, type Plain, type Sink } from '@cadre/contracts';
import { z } from 'zod';
import {
  byType,
  closed,
  count,
  duration,
  enumWord,
  lowerText,
  respelled,
  text,
  texts,
} from './field-types.js';

const SUBMISSION_PORT = 587;
const IMPLICIT_TLS_PORT = 465;

const required = text.min(1, { error: 'is required' });

function person(name: string): string {
  return name.toLowerCase().replace(/^user:/, '');
}

function byPerson(description: string): z.ZodType<Record<string, string>> {
  return z
    .preprocess((value) => respelled(value, person), z.record(z.string(), text))
    .default({})
    .describe(description);
}

const everySink = {
  name: lowerText.optional().describe('Default: its type.'),
  kinds: z.array(enumWord(NoticeKind)).default([]).describe('Only notices of these kinds.'),
  sources: texts.default([]).describe('Only notices about these sources.'),
  labels: z.array(lowerText).default([]).describe('Only notices about work with these labels.'),
  addressed_to: z
    .array(text.overwrite(person))
    .default([])
    .describe('Only notices for these, each NAME or group:NAME.'),
  timeout: duration(15_000).describe('How long one attempt may take.'),
  max_attempts: count(1, 100).default(12).describe('Then a delivery waits for an admin.'),
};

const webhook = closed({
  type: z.literal('webhook'),
  url: text.default('').describe('It is recorded, so keep secrets out.'),
  url_env: text.default('').describe('The variable that holds the URL, in place of url.'),
  secret_env: required.describe('The variable that holds the signing secret, whsec_BASE64.'),
  ...everySink,
});

const slack = closed({
  type: z.literal('slack'),
  url: z.never({ error: 'is a secret: put it in a variable, and name that in url_env' }).optional(),
  url_env: required.describe("The variable that holds the incoming webhook's URL."),
  users: byPerson("Slack's ids, by NAME or group:NAME. A notice for them pings them."),
  ...everySink,
});

const email = closed({
  type: z.literal('email'),
  host: required.describe('The SMTP server.'),
  port: count(1, 65_535).optional().describe('Default: 587, or 465 with tls: implicit.'),
  tls: enumWord(MailTls).optional().describe('Default: starttls, or implicit on port 465.'),
  user: text.default('').describe('Default: no login.'),
  password_env: text.default('').describe("The variable that holds the login's password."),
  from: required.describe("The sender's address."),
  to: texts.default([]).describe('For notices to everyone, or to somebody with no address.'),
  users: byPerson('Addresses, by NAME or group:NAME.'),
  domain: lowerText.default('').describe('Other users have their address at this domain.'),
  ...everySink,
});

const sink = byType([webhook, slack, email]);

export const sinks = z.array(sink).default([]).describe('Where notices go beside the chat.');

/** `sourceNamed` gives a source's name as the config spells it. */
export function toSinks(
  notify: z.output<typeof sinks>,
  sourceNamed: (name: string) => string,
): Plain<Sink>[] {
  return notify.map((each) => ({
    name: each.name ?? each.type,
    kinds: each.kinds,
    sources: each.sources.map(sourceNamed),
    labels: each.labels,
    addressedTo: each.addressed_to,
    timeoutMs: each.timeout,
    maxAttempts: each.max_attempts,
    kind: toKind(each),
  }));
}

function toKind(each: z.output<typeof sink>): Plain<Sink>['kind'] {
  switch (each.type) {
    case 'webhook':
      return {
        case: 'webhook',
        value: { url: each.url, urlEnv: each.url_env, secretEnv: each.secret_env },
      };
    case 'slack':
      return { case: 'slack', value: { urlEnv: each.url_env, users: each.users } };
    case 'email': {
      const { host, user, from, to, users, domain } = each;
      const tls =
        each.tls ?? (each.port === IMPLICIT_TLS_PORT ? MailTls.IMPLICIT : MailTls.STARTTLS);
      const port = each.port ?? (tls === MailTls.IMPLICIT ? IMPLICIT_TLS_PORT : SUBMISSION_PORT);
      return {
        case: 'email',
        value: { host, port, tls, user, passwordEnv: each.password_env, from, to, users, domain },
      };
    }
  }
}
