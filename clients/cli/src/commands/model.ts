import type { Config, Plain } from '@cadre/contracts';
import { type ModelProgress, ModelStore, type StoredModel } from '@cadre/forge';
import prettyBytes from 'pretty-bytes';
import type { Session } from '../session.js';
import { lines, table } from '../terminal/layout.js';
import { dim, normal } from '../terminal/style.js';
import type { Terminal, View } from '../terminal/terminal.js';

const listView: View<(StoredModel & { bytes: number })[]> = {
  json: (models) => models,
  text: (models) =>
    table(
      ['Model', 'Size'],
      models.map(({ name, bytes }) => [name, prettyBytes(bytes)]),
    ).trim() || 'No models yet. Get the default with: cadre model pull',
};

const pulledView: View<StoredModel[]> = {
  json: (models) => models,
  text: (models) => lines(...models.map(({ name, path }) => `${name} is ready: ${dim(path)}`)),
};

export async function listModels({ terminal }: Session): Promise<void> {
  terminal.show(listView, await new ModelStore().list());
}

export async function pullModels(session: Session, name: string | undefined): Promise<void> {
  const configured =
    name === undefined && session.hasConfig ? modelsOf((await session.folder()).config) : [];
  const models: StoredModel[] = [];
  for (const each of configured.length > 0 ? configured : [name ?? '']) {
    models.push(await pullModel(session.terminal, each));
  }
  session.terminal.show(pulledView, models);
}

/** The models that a config's Forge runtimes name. The empty name is the default. */
export function modelsOf({ runtimes }: Plain<Config>): string[] {
  return [
    ...new Set(runtimes.flatMap(({ kind }) => (kind.case === 'forge' ? [kind.value.model] : []))),
  ];
}

/** States the size first, then downloads and converts with progress. */
export async function pullModel(terminal: Terminal, spec: string): Promise<StoredModel> {
  const store = new ModelStore();
  const { name, downloadBytes } = await store.resolve(spec);
  if (downloadBytes > 0) {
    terminal.note(
      normal,
      `Downloading ${name} (${prettyBytes(downloadBytes)}) to ${store.dir}, once.`,
    );
  }
  const model = await store.pull(name, { onProgress: progressOn(terminal) });
  terminal.clearStatus();
  return model;
}

/** One line that counts up, or without a screen, a line for every fifth of the way. */
function progressOn(terminal: Terminal): (progress: ModelProgress) => void {
  let last = '';
  return ({ phase, done, total }) => {
    const percent = Math.floor((100 * done) / (total || 1));
    const mark = `${phase} ${Math.floor(percent / (terminal.hasScreen ? 1 : 20))}`;
    if (mark === last) return;
    last = mark;
    const doing = phase === 'download' ? 'Downloading' : 'Converting';
    const line = `${doing}: ${percent}% of ${prettyBytes(total)}`;
    if (terminal.hasScreen) terminal.status(line);
    else terminal.note(dim, line);
  };
}
