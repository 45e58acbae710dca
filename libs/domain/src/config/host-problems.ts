import {
  Delivery,
  HostType,
  type Config,
  type GitHost,
  type Plain,
  type Source,
} from '@cadre/contracts';
import { addressOf, hostOf, hostSecrets } from '../pull-request/hosts.js';
import {
  at,
  each,
  enumProblem,
  mountProblem,
  variableProblem,
  type Check,
  type ConfigProblem,
} from './problem.js';
import { secretsOf } from './runtime-problems.js';

const NAME = /^[a-z0-9_][a-z0-9_.-]{0,252}(:\d{1,5})?$/;
const API_URL = /^https:\/\/[\w.:[\]-]+(\/[\w./-]*)?$/i;

export function hostProblems(config: Plain<Config>): ConfigProblem[] {
  const { hosts, sources, runtimes, actions } = config;
  const credentials = hostSecrets(config);
  const grantProblem: Check = (name) =>
    credentials.includes(name)
      ? `${name} is a host's credential, which no sandbox may hold; use another variable`
      : undefined;
  return [
    ...each('hosts', hosts, (host, index) => [
      ...at(
        'name',
        hosts.findIndex(({ name }) => name === host.name) < index &&
          'this host has an entry already; keep one',
      ),
      ...entryProblems(host),
    ]),
    ...each('sources', sources, (source) => [
      ...deliveryProblems(source, hostOf(source, hosts)),
      ...each('secrets', source.secrets, grantProblem),
    ]),
    ...each('runtimes', runtimes, (runtime) => secretsOf(runtime).map(grantProblem).find(Boolean)),
    ...each('actions', actions, ({ secrets }) => each('secrets', secrets, grantProblem)),
  ];
}

function entryProblems(host: Plain<GitHost>): ConfigProblem[] {
  const { name, type, apiUrl, tokenEnv, app, readTokenEnv, caFile, pollIntervalMs } = host;
  return [
    ...at(
      'name',
      !NAME.test(name) &&
        'must be a host such as git.example.com or git.example.com:8443, with no scheme or path',
    ),
    ...at('type', enumProblem(HostType, type)),
    ...at(
      'apiUrl',
      !API_URL.test(apiUrl) &&
        'must be an https URL such as https://git.example.com/api/v3, with no password or query',
    ),
    ...at('tokenEnv', tokenEnv && variableProblem(tokenEnv)),
    ...at('readTokenEnv', readTokenEnv && variableProblem(readTokenEnv)),
    ...at('app', app && tokenEnv && 'give either app or token_env'),
    ...[
      ...at('id', app && !/^[\w.]+$/.test(app.id) && "must be the app's id or client id"),
      ...at('privateKeyEnv', app && variableProblem(app.privateKeyEnv)),
    ].map(({ path, message }) => ({ path: ['app', ...path], message })),
    ...at('caFile', caFile && mountProblem(caFile)),
    ...at('pollIntervalMs', pollIntervalMs < 1_000 && 'must be at least 1s'),
  ];
}

function deliveryProblems(
  { repo, delivery }: Plain<Source>,
  host: Plain<GitHost> | undefined,
): ConfigProblem[] {
  const address = addressOf(repo);
  if (host && address?.scheme === 'http')
    return at('repo', `must use https, since the credentials of ${host.name} go with it`);
  if (delivery !== Delivery.PULL_REQUEST) return [];
  if (!address) return at('delivery', 'pull-request needs a repo that is a URL, not a path');
  if (!/^[\w.-]+\/[\w.-]+$/.test(address.path))
    return at('repo', 'must end in OWNER/NAME, with nothing else after the host');
  return at(
    'delivery',
    !host?.tokenEnv &&
      !host?.app &&
      `pull-request needs a credential; under hosts, give ${address.server} a token_env or an app`,
  );
}
