import type { Settings } from './settings.js';

/** The servers that hold Cadre's data, as URLs that name one host each. No run may reach them. */
export function ownServers(settings: Settings): string[] {
  const { natsUrl, natsMonitorUrl, eventStoreUrl, databaseUrl } = settings;
  return [
    ...natsUrl.split(','),
    ...(natsMonitorUrl ? [natsMonitorUrl] : []),
    ...hostsOf(eventStoreUrl, 2113),
    ...hostsOf(databaseUrl, 5432),
  ];
}

/** A host that begins with `%2F` is the folder of a Unix socket, which a run cannot see. */
function hostsOf(url: string | undefined, usualPort: number): string[] {
  const hosts = /:\/\/(?:.*@)?([^/?]*)/.exec(url ?? '')?.[1]?.split(',') ?? [];
  return hosts
    .map((host) => host.trim())
    .filter((host) => host !== '' && !host.startsWith('%'))
    .map((host) => `tcp://${/:\d+$/.test(host) ? host : `${host}:${usualPort}`}`);
}
