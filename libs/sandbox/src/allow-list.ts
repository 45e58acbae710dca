import { BlockList, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import { Refusal } from '@cadre/domain';

interface Rule {
  readonly host: string;
  readonly subdomains: boolean;
  readonly port: number | undefined;
}

/** This machine, where the bus listens, and where clouds serve a machine's credentials. */
const INTERNAL = new BlockList();
INTERNAL.addSubnet('0.0.0.0', 8);
INTERNAL.addSubnet('127.0.0.0', 8);
INTERNAL.addSubnet('169.254.0.0', 16);
INTERNAL.addAddress('100.100.100.200');
INTERNAL.addSubnet('::', 127, 'ipv6');
INTERNAL.addSubnet('fe80::', 10, 'ipv6');
INTERNAL.addSubnet('fd00:ec2::', 32, 'ipv6');
INTERNAL.addSubnet('fd20:ce::', 32, 'ipv6');

/** The hosts that a step may reach: `host`, `host:port` or `*.domain`. */
export class AllowList {
  private readonly rules: Rule[];

  constructor(entries: readonly string[]) {
    this.rules = entries.map(parseRule);
  }

  /** Ports of this machine that were named outright, such as a local model server's. */
  get loopbackPorts(): number[] {
    const local = this.rules.filter(({ host }) => host === 'localhost' || host === '127.0.0.1');
    return [...new Set(local.flatMap(({ port }) => port ?? []))];
  }

  allowsName(host: string, port: number): boolean {
    return this.matching(host, port).length > 0;
  }

  /** A name that leads to an internal address counts only where it is given in full, with its port. */
  allowsAddress(host: string, port: number, address: string): boolean {
    const internal = isInternal(address);
    return this.matching(host, port).some(
      (rule) => !internal || (!rule.subdomains && rule.port !== undefined),
    );
  }

  private matching(host: string, port: number): Rule[] {
    const name = canonical(host);
    return this.rules.filter(
      (rule) =>
        (rule.port ?? port) === port &&
        (rule.subdomains ? name.endsWith(`.${rule.host}`) : name === rule.host),
    );
  }
}

export function isInternal(address: string): boolean {
  return INTERNAL.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}

function parseRule(entry: string): Rule {
  const [, star, name = '', port] =
    /^(\*\.)?([^\s:/*@]+|\[[\da-f:]+\])(?::(\d+))?$/i.exec(entry.trim()) ?? [];
  const host = canonical(name);
  if (host === '' || Number(port) > 65_535) {
    const forms = 'host, host:port or *.domain';
    throw new Refusal('invalid', `network has ${JSON.stringify(entry)}: write ${forms}`);
  }
  return { host, subdomains: star !== undefined, port: port ? Number(port) : undefined };
}

function canonical(host: string): string {
  return domainToASCII(host).replace(/\.$/, '');
}
