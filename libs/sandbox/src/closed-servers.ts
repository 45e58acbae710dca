import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { isInternal } from './allow-list.js';

const USUAL_PORTS: Readonly<Record<string, number>> = { 'http:': 80, 'https:': 443 };
const NATS_PORT = 4222;

/** Whether one of the addresses is that of one of the servers, under whatever name. */
export async function isClosed(
  servers: readonly string[],
  addresses: readonly string[],
  port: number,
): Promise<boolean> {
  for (const server of servers) {
    const url = new URL(server.includes('://') ? server : `nats://${server.trim()}`);
    if (Number(url.port || (USUAL_PORTS[url.protocol] ?? NATS_PORT)) !== port) continue;
    const found = await lookup(url.hostname.replace(/^\[|\]$/g, ''), { all: true });
    const machines = new Set(found.map(({ address }) => machineOf(address)));
    if (addresses.some((address) => machines.has(machineOf(address)))) return true;
  }
  return false;
}

function machineOf(address: string): string {
  const own = Object.values(networkInterfaces()).flat();
  return isInternal(address) || own.some((each) => each?.address === address) ? 'this' : address;
}
