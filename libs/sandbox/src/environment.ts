import { delimiter, dirname, join } from 'node:path';
import { existing } from './host-paths.js';
import type { Places, Variables } from './isolation.js';
import { toolchains } from './toolchains.js';

const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  YARN_GLOBAL_FOLDER: 'yarn',
  PIP_CACHE_DIR: 'pip',
  GOMODCACHE: 'go-modules',
  GOCACHE: 'go-build',
  CARGO_HOME: 'cargo',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  PUB_CACHE: 'pub',
};

const CERTIFICATE_VARIABLES = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE'],
  ...['CURL_CA_BUNDLE', 'GIT_SSL_CAINFO', 'PIP_CERT', 'CARGO_HTTP_CAINFO'],
];

/** What every step gets, for its folders as it sees them. */
export function baseEnvironment({ work, home, tmp, cache }: Places): Variables {
  const { path, env } = toolchains();
  return {
    ...env,
    ...Object.fromEntries(Object.entries(CACHES).map(([name, dir]) => [name, join(cache, dir)])),
    PATH: path.join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    CADRE_CACHE: cache,
    // npm logs its arguments, tokens too, and by default into the cache that agents share.
    npm_config_logs_dir: join(tmp, 'npm-logs'),
    // Cadre's state may lie inside a user's repository, which git must never climb up to.
    GIT_CEILING_DIRECTORIES: dirname(work),
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    TERM: 'dumb',
    CI: 'true',
  };
}

/** Those of the server's variables that are named and set. */
export function serverVariables(names: readonly string[]): Variables {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

/** Where the server's own certificate authorities are. */
export function certificateVariables(): Variables {
  return Object.fromEntries(
    Object.entries(serverVariables(CERTIFICATE_VARIABLES)).flatMap(([name, path]) =>
      existing([path]).map((real) => [name, real]),
    ),
  );
}

export function proxyVariables(port: number): Variables {
  const url = `http://127.0.0.1:${port}`;
  const direct = 'localhost,127.0.0.1,::1';
  return {
    ...{ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct },
    ...{ http_proxy: url, https_proxy: url, no_proxy: direct },
    NODE_USE_ENV_PROXY: '1',
  };
}
