import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const REQUEST = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');

/** A private certificate authority, with its files in a folder. */
export function createAuthority(dir: string, authority = 'authority') {
  function make(name: string, ...more: string[]) {
    const [cert, key] = [join(dir, `${name}.pem`), join(dir, `${name}.key`)];
    const args = [...REQUEST, '-subj', `/CN=${name}`, '-out', cert, '-keyout', key, ...more];
    execFileSync('openssl', args, { stdio: 'pipe' });
    return { cert, key };
  }
  const own = make(authority);
  return {
    file: own.cert,
    pem: readFileSync(own.cert, 'utf8'),
    /** A new certificate: as a server takes it, and in the variables that name it to Cadre. */
    issue(name: string, host = 'IP:127.0.0.1') {
      const { cert, key } = make(
        name,
        ...['-CA', own.cert, '-CAkey', own.key],
        ...['-addext', `subjectAltName=${host}`, '-addext', 'basicConstraints=CA:FALSE'],
      );
      return {
        pair: { cert: readFileSync(cert), key: readFileSync(key) },
        variables: { CADRE_TLS_CERT_FILE: cert, CADRE_TLS_KEY_FILE: key },
      };
    },
  };
}
