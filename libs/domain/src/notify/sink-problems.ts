import {
  MailTls,
  NoticeKind,
  type Config,
  type EmailSink,
  type Plain,
  type Sink,
  type SlackSink,
  type WebhookSink,
} from '@cadre/contracts';
import { canonicalApprover, quoted } from '../config/names.js';
import {
  at,
  each,
  enumProblem,
  refusalOf,
  variableProblem,
  type Check,
  type ConfigProblem,
} from '../config/problem.js';
import { unknownName } from '../config/spelling.js';
import { enforceLimit } from '../limits.js';
import { isAddress } from './sink.js';

export const LONGEST_ATTEMPT_MS = 30_000;

const HOST = /^[a-z0-9_][a-z0-9_.-]{0,252}$/i;
const IP_V6 = /^(?=.*::|(.*:){7})[0-9a-f:]{2,39}$/i;

// No message repeats a URL, which may be a secret that was pasted in by mistake.
export function sinkProblems({ notify, sources }: Plain<Config>): ConfigProblem[] {
  const tooMany = refusalOf(() => enforceLimit('sinks', notify.length));
  if (tooMany) return at('notify', tooMany);
  const known = sources.map(({ name }) => name);
  return each('notify', notify, (sink, index) => [
    ...at('name', nameProblem(sink.name, notify.slice(0, index))),
    ...each('kinds', sink.kinds, (kind) => enumProblem(NoticeKind, kind)),
    ...each('sources', sink.sources, (name) =>
      known.includes(name) ? undefined : unknownName('source', name, known),
    ),
    ...each('addressedTo', sink.addressedTo, personProblem),
    ...at(
      'timeout',
      (sink.timeoutMs < 1 || sink.timeoutMs > LONGEST_ATTEMPT_MS) &&
        'must be more than 0 and at most 30s',
    ),
    ...at('maxAttempts', sink.maxAttempts < 1 && 'must be at least 1'),
    ...kindProblems(sink),
  ]);
}

function nameProblem(name: string, earlier: readonly Plain<Sink>[]): string | undefined {
  if (!/^[a-z0-9][a-z0-9_-]{0,39}$/.test(name))
    return `${quoted(name)} cannot name a sink; use up to 40 lower-case letters, digits, - and _, starting with a letter or digit`;
  return earlier.some((sink) => sink.name === name)
    ? `there is already a sink ${quoted(name)}; give each its own name`
    : undefined;
}

function kindProblems({ kind }: Plain<Sink>): ConfigProblem[] {
  switch (kind.case) {
    case 'webhook':
      return webhookProblems(kind.value);
    case 'slack':
      return slackProblems(kind.value);
    case 'email':
      return emailProblems(kind.value);
    case undefined:
      return at('type', 'must be one of webhook, slack, email');
  }
}

function webhookProblems({ url, urlEnv, secretEnv }: Plain<WebhookSink>): ConfigProblem[] {
  return [
    ...at('url', !url === !urlEnv && 'a webhook needs one of url and url_env'),
    ...at('url', url && urlProblem(url)),
    ...at('urlEnv', urlEnv && variableProblem(urlEnv)),
    ...at('secretEnv', variableProblem(secretEnv)),
  ];
}

const urlProblem: Check = (url) => {
  if (!/^https?:\/\/\S+$/i.test(url) || !URL.canParse(url))
    return 'must be an https:// or http:// URL';
  const { username, password, search } = new URL(url);
  return username || password || search
    ? 'is recorded in the log, so a URL with a login or a query belongs in the variable that url_env names'
    : undefined;
};

function slackProblems({ urlEnv, users }: Plain<SlackSink>): ConfigProblem[] {
  return [
    ...at('urlEnv', variableProblem(urlEnv)),
    ...userProblems(users, (id) =>
      /^[UWS][A-Z0-9]{2,30}$/.test(id)
        ? undefined
        : `${quoted(id)} is not Slack's id of a member or a user group, such as U012AB3CD`,
    ),
  ];
}

function emailProblems(sink: Plain<EmailSink>): ConfigProblem[] {
  const { host, port, tls, user, passwordEnv, from, to, users, domain } = sink;
  const nobody = to.length === 0 && Object.keys(users).length === 0 && domain === '';
  return [
    ...at(
      'host',
      !HOST.test(host) &&
        !IP_V6.test(host) &&
        'must be a host such as smtp.example.com, with no scheme or port',
    ),
    ...at('port', (port < 1 || port > 65_535) && 'must be from 1 to 65535'),
    ...at('tls', enumProblem(MailTls, tls)),
    ...at('passwordEnv', !user !== !passwordEnv && 'a login needs both user and password_env'),
    ...at('passwordEnv', passwordEnv && variableProblem(passwordEnv)),
    ...at('from', addressProblem(from)),
    ...at('to', nobody && 'name somebody to write to, with to, users or domain'),
    ...each('to', to, addressProblem),
    ...userProblems(users, addressProblem),
    ...at(
      'domain',
      domain !== '' && !isAddress(`a@${domain}`) && 'must be a domain such as example.com',
    ),
  ];
}

const addressProblem: Check = (address) =>
  isAddress(address)
    ? undefined
    : `${quoted(address)} is not one plain address, such as dana@example.com`;

const personProblem: Check = (who) =>
  /^(group:)?[^:]+$/.test(who) &&
  !refusalOf(() => canonicalApprover(who)) &&
  canonicalApprover(who) === who
    ? undefined
    : `${quoted(who)} must be NAME or group:NAME, in lower case`;

function userProblems(users: Record<string, string>, valueProblem: Check): ConfigProblem[] {
  return Object.entries(users).flatMap(([who, value]) => {
    const message = personProblem(who) ?? valueProblem(value);
    return message ? [{ path: ['users', who], message }] : [];
  });
}
