import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A private authority, and its certificate for 127.0.0.1. */
export function makeCertificates(dir: string) {
  mkdirSync(dir, { recursive: true });
  const issue = (name: string, ...more: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`];
    const args = ['req', '-x509', '-days', '2', '-subj', `/CN=${name}`, ...key, ...files, ...more];
    execFileSync('openssl', args, { cwd: dir, stdio: 'pipe' });
  };
  issue('authority');
  issue(
    'server',
    ...['-CA', 'authority.pem', '-CAkey', 'authority.key'],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=CA:FALSE'],
  );
  return {
    caFile: join(dir, 'authority.pem'),
    key: readFileSync(join(dir, 'server.key')),
    cert: readFileSync(join(dir, 'server.pem')),
  };
}
