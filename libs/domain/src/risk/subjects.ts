import { pathMatcher } from '../paths/index.js';
import { listOf, phraseFinder, type PhraseFinder } from '../words.js';

/** Something that raises an issue's risk, and how it shows in the text and paths. */
export interface Subject {
  readonly name: string;
  readonly findInText: PhraseFinder;
  readonly findInPath: PhraseFinder;
  readonly matches: (path: string) => boolean;
}

export function markedAsSensitive(words: readonly string[], globs: readonly string[]): Subject {
  const find = phraseFinder(words);
  return {
    name: 'marked as sensitive',
    findInText: find,
    findInPath: find,
    matches: pathMatcher(globs),
  };
}

/** `words` count in text and in paths; `prose` would be too common in a path. */
function subject(name: string, signs: { words?: string; prose?: string; globs?: string }): Subject {
  const [words = [], prose = [], globs = []] = [signs.words, signs.prose, signs.globs].map(
    (text) => (text === undefined ? [] : listOf(text)),
  );
  return {
    name,
    findInText: phraseFinder([...words, ...prose]),
    findInPath: phraseFinder(words),
    matches: pathMatcher(globs),
  };
}

export const SENSITIVE: readonly Subject[] = [
  subject('authentication', {
    words: `auth, authn, authz, authenticate, authenticated, authentication, authorise, authorize,
      authorisation, authorization, login, logout, signin, oauth, oauth2, oidc, sso, saml, jwt, mfa,
      2fa, rbac, csrf, password, passwords, access control, session cookie`,
    prose: 'security',
    globs: '**/security/**, **/permissions/**, **/CODEOWNERS',
  }),
  subject('secrets', {
    words: `secret, secrets, credential, credentials, api key, api keys, private key, private keys,
      access token, access tokens, refresh token, refresh tokens, api token, encrypt, decrypt,
      encryption, cryptography, keystore`,
    globs: '**/.env, **/.env.*, **/*.{pem,key,p12,pfx,jks}, **/.npmrc, **/.netrc',
  }),
  subject('payments', {
    words:
      'payment, payments, billing, refund, refunds, payout, payouts, credit card, stripe, paypal',
  }),
  subject('migrations', {
    words: 'migration, migrations, alembic, flyway, liquibase',
    prose: 'alter table, drop table, drop column, database schema, schema change',
    globs: '**/db/migrate/**, **/schema.{prisma,sql,rb}',
  }),
  subject('infrastructure', {
    words: 'infra, terraform, kubernetes, k8s, helm, ansible, pulumi, cloudformation, dockerfile',
    prose: 'infrastructure, deploy, deployment',
    globs: `infrastructure/**, deploy/**, **/*.{tf,tfvars}, **/Chart.yaml, **/kustomization.yaml,
      **/docker-compose*.{yml,yaml}, **/compose.{yml,yaml}`,
  }),
  subject('CI', {
    words: 'jenkinsfile, circleci, buildkite',
    prose: 'ci, cicd, continuous integration, github actions',
    globs: `.github/workflows/**, .github/actions/**, .gitlab-ci.yml, .ci/**, ci/**, .travis.yml,
      azure-pipelines.yml, bitbucket-pipelines.yml`,
  }),
];

export const DELICATE: readonly Subject[] = [
  subject('public interface', {
    words: 'openapi, swagger, public api',
    prose: `public interface, public interfaces, public apis, breaking change, breaking changes,
      api contract, endpoint, endpoints`,
    globs: '**/*.{proto,graphql,thrift}',
  }),
  subject('concurrency', {
    words: 'concurrency, mutex, semaphore',
    prose: `concurrent, concurrently, race condition, race conditions, data race, deadlock, deadlocks,
      thread safe, thread safety, multithreading, locking`,
  }),
  subject('refactoring', {
    prose: 'refactor, refactors, refactored, refactoring, restructure, restructuring',
  }),
];
