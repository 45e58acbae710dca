import { hash } from 'node:crypto';
import { execa } from 'execa';

const RELEASES = 'https://github.com/nats-io/nats-server/releases/download';
const DOWNLOAD_TIMEOUT_MS = 5 * 60_000;

/** The makers' name for this machine's build, without its extension. */
export function releaseName(version: string): string {
  const processor = process.arch === 'x64' ? 'amd64' : process.arch;
  return `nats-server-v${version}-${process.platform}-${processor}`;
}

/** Unpacks the release's program into `folder`, if it matches the release's own checksum list. */
export async function unpackRelease(version: string, folder: string): Promise<void> {
  const release = `${process.env.CADRE_NATS_RELEASES_URL ?? RELEASES}/v${version}`;
  const name = releaseName(version);
  const sums = await download(`${release}/SHA256SUMS`);
  const archive = await download(`${release}/${name}.tar.gz`);

  const line = `${hash('sha256', archive)}  ${name}.tar.gz`;
  if (!sums.toString().split('\n').includes(line)) {
    throw new Error(`${name}.tar.gz does not match its published checksum`);
  }
  await execa('tar', ['-xzf', '-', '--strip-components=1', `${name}/nats-server`], {
    cwd: folder,
    input: archive,
  });
}

async function download(url: string): Promise<Buffer> {
  const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  const response = await fetch(url, { signal }).catch((cause: unknown) => {
    throw new Error(`cannot reach ${url}`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
