import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A private certificate authority, with its files in a folder. */
export function createAuthority(dir: string) {
  const path = (name: string) => join(dir, name);
  const make = (name: string, ...more: string[]) =>
    execFileSync(
      'openssl',
      [
        ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' '),
        ...[
          '-subj',
          `/CN=${name}`,
          '-out',
          path(`${name}.pem`),
          '-keyout',
          path(`${name}.key`),
          ...more,
        ],
      ],
      { stdio: 'pipe' },
    );
  make('authority');
  return {
    file: path('authority.pem'),
    pem: readFileSync(path('authority.pem'), 'utf8'),
    /** The variables that name a new certificate for a host, such as `IP:127.0.0.1`. */
    issue(name: string, host: string) {
      make(
        name,
        ...['-CA', path('authority.pem'), '-CAkey', path('authority.key')],
        ...['-addext', `subjectAltName=${host}`, '-addext', 'basicConstraints=CA:FALSE'],
      );
      return { CADRE_TLS_CERT_FILE: path(`${name}.pem`), CADRE_TLS_KEY_FILE: path(`${name}.key`) };
    },
  };
}
