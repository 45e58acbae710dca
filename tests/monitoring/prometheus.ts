import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { freePort, writeFiles } from '@cadre/testing';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';

const PROJECT = resolve(import.meta.dirname, '../..');
export const FILES = join(PROJECT, 'deploy/helm/cadre/files');

/** A real Prometheus with the Compose file's settings, but quicker, and told of its targets by file. */
export async function startPrometheus(dir: string) {
  const config = parse(readFileSync(join(PROJECT, 'deploy/monitoring/prometheus.yml'), 'utf8'));
  config.global = { scrape_interval: '2s', evaluation_interval: '2s' };
  config.rule_files = config.rule_files.map((name: string) => join(FILES, name));
  const [job] = config.scrape_configs;
  const names: string[] = job.dns_sd_configs[0].names;
  delete job.dns_sd_configs;
  job.file_sd_configs = [{ files: ['targets.json'], refresh_interval: '1s' }];
  writeFiles(dir, { 'prometheus.yml': stringify(config), 'targets.json': '[]' });

  const address = `127.0.0.1:${await freePort()}`;
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=data'];
  const child = execa('prometheus', [...flags, `--web.listen-address=${address}`], {
    cwd: dir,
    reject: false,
  });
  let ending = '';
  void child.then(({ message }) => (ending = String(message)));

  const ask = async (path: string, parameters: Record<string, string> = {}) => {
    if (ending) throw new Error(ending);
    const url = `http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`;
    const { data, error } = JSON.parse(await (await fetch(url)).text());
    if (error) throw new Error(`${error} in ${parameters.query}`);
    return data;
  };
  return {
    ask,
    /** Like Compose's DNS, it finds only the services that the settings name. */
    scrape(services: { name: string; url: string }[]) {
      const groups = services
        .filter(({ name }) => names.includes(name))
        .map(({ name, url }) => ({
          targets: [new URL(url).host],
          labels: { __meta_dns_name: name },
        }));
      writeFiles(dir, { 'targets.json': JSON.stringify(groups) });
    },
    async values(query: string): Promise<number[]> {
      const { result } = await ask('query', { query });
      return result.map(({ value }: { value: [number, string] }) => Number(value[1]));
    },
    async stop() {
      child.kill('SIGKILL');
      await child;
    },
  };
}

export type Prometheus = Awaited<ReturnType<typeof startPrometheus>>;
