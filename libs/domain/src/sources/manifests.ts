import {
  MANIFEST_FORMATS,
  type Dependencies,
  type Ecosystem,
  type ManifestFormat,
} from './manifest-formats.js';
import { depthOf, fileNameOf, isOwnFile, isSideProject } from './tree.js';

const MAX_MANIFESTS = 60;
const MAX_DEPTH = 4;

/** A source's files, and the text of those that `manifestPaths` picked. */
export interface SourceTree {
  readonly paths: readonly string[];
  readonly manifests: ReadonlyMap<string, string>;
}

export interface Manifest extends Required<Dependencies> {
  readonly path: string;
  readonly ecosystem: Ecosystem;
  readonly broken: boolean;
}

/** The files worth reading, nearest to the root first. */
export function manifestPaths(paths: readonly string[]): string[] {
  return paths
    .filter((path) => formatOf(path) && depthOf(path) <= MAX_DEPTH)
    .filter((path) => isOwnFile(path) && !isSideProject(path))
    .sort((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1))
    .slice(0, MAX_MANIFESTS);
}

export function readManifests({ manifests }: SourceTree): Manifest[] {
  return manifestPaths([...manifests.keys()]).flatMap((path) => {
    const format = formatOf(path);
    return format ? readManifest(path, manifests.get(path) ?? '', format) : [];
  });
}

function readManifest(path: string, text: string, { ecosystem, read }: ManifestFormat): Manifest {
  const lower = (names: readonly string[]): string[] => names.map((name) => name.toLowerCase());
  try {
    const { main, dev = [] } = read(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'));
    return { path, ecosystem, main: lower(main), dev: lower(dev), broken: false };
  } catch {
    return { path, ecosystem, main: [], dev: [], broken: true };
  }
}

function formatOf(path: string): ManifestFormat | undefined {
  const name = fileNameOf(path);
  // `requirements/base.txt` is read as `requirements-base.txt`.
  const known = /(^|\/)requirements\/[^/]+$/.test(path) ? `requirements-${name}` : name;
  return MANIFEST_FORMATS.find(({ fileName }) => fileName.test(known));
}
