import {
  SandboxMode,
  type Action,
  type Config,
  type GitHost,
  type Plain,
  type Runtime,
  type Sink,
  type Source,
} from '@cadre/contracts';
import { secretsOf } from '../config/index.js';
import { secretsOfSink } from '../notify/sink.js';
import { hostOf, secretsOfHost } from '../pull-request/hosts.js';
import { allOf, beyond, type Granted } from './grants.js';

type Needs = Partial<Granted>;

const ANTHROPIC = 'https://api.anthropic.com';

/** All of the server's that a config names. */
export function needsOf(config: Plain<Config>): Granted {
  return allOf(
    { unsandboxed: config.sandbox === SandboxMode.NONE },
    ...config.sources.map((source) => sourceNeeds(source, config)),
    ...config.runtimes.map(runtimeNeeds),
    ...config.actions.map(actionNeeds),
    ...config.hosts.map(hostNeeds),
    ...config.notify.map(sinkNeeds),
  );
}

/** The config without each part that names something beyond the grants. */
export function keptWithin(config: Plain<Config>, grants: Granted): Plain<Config> {
  const kept = <Part>(parts: Part[], needs: (part: Part) => Needs): Part[] =>
    parts.filter((part) => !beyond(allOf(needs(part)), grants));
  const mustBeSandboxed = config.sandbox === SandboxMode.NONE && !grants.unsandboxed;
  return {
    ...config,
    sandbox: mustBeSandboxed ? SandboxMode.AUTO : config.sandbox,
    sources: kept(config.sources, (source) => sourceNeeds(source, config)),
    runtimes: kept(config.runtimes, runtimeNeeds),
    actions: kept(config.actions, actionNeeds),
    hosts: kept(config.hosts, hostNeeds),
    notify: kept(config.notify, sinkNeeds),
  };
}

/** A URL needs a grant as much as a path does, since git connects with the server's own login. */
function sourceNeeds(source: Plain<Source>, { hosts }: Plain<Config>): Needs {
  const host = hostOf(source, hosts);
  return allOf(host ? hostNeeds(host) : {}, {
    repos: [source.repo],
    secrets: source.secrets,
    paths: source.mounts,
    hosts: [...source.network, ...source.checkNetwork],
    images: [source.image],
  });
}

function runtimeNeeds(runtime: Plain<Runtime>): Needs {
  const { kind } = runtime;
  const secrets = secretsOf(runtime);
  switch (kind.case) {
    case 'forge': {
      const { model } = kind.value;
      return model.startsWith('/')
        ? { paths: [model] }
        : { repos: [model.split('/', 2).join('/')] };
    }
    case 'command':
    case 'acp': {
      const { command, mounts, network } = kind.value;
      // The sandbox shows each file that a command names, with its folder.
      const named = command.filter((word, at) => word.startsWith('/') && command[at - 1] !== '-c');
      return { secrets, paths: [...named, ...mounts], hosts: network };
    }
    case 'api': {
      const { baseUrl, mounts, network } = kind.value;
      return { secrets, paths: mounts, hosts: [serverAt(baseUrl || ANTHROPIC), ...network] };
    }
    case undefined:
      return {};
  }
}

function actionNeeds({ secrets, network }: Plain<Action>): Needs {
  return { secrets, hosts: network };
}

function hostNeeds(host: Plain<GitHost>): Needs {
  return { secrets: secretsOfHost(host), paths: [host.caFile], hosts: [serverAt(host.apiUrl)] };
}

/** An address in a variable is the operator's own choice. */
function sinkNeeds(sink: Plain<Sink>): Needs {
  const { kind } = sink;
  const secrets = secretsOfSink(sink);
  switch (kind.case) {
    case 'webhook':
      return { secrets, hosts: [serverAt(kind.value.url)] };
    case 'email':
      return { secrets, hosts: [`${kind.value.host}:${kind.value.port}`] };
    case 'slack':
    case undefined:
      return { secrets };
  }
}

function serverAt(url: string): string {
  return URL.canParse(url) ? new URL(url).host : url;
}
