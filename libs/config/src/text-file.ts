import { enforceLimit, messageOf, Refusal, type LimitName } from '@cadre/domain';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** A file's text, with no byte order mark and plain line ends. */
export async function readText(file: string, limit: LimitName = 'config file'): Promise<string> {
  try {
    const stats = await stat(file);
    if (!stats.isFile()) throw new Error('is not a file');
    enforceLimit(limit, stats.size);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    // No-break spaces come with text copied from a web page, and neither YAML nor a shell splits at them.
    return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  } catch (error) {
    const garbled = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw refusalAt(file, garbled ? 'is not UTF-8 text; save it as UTF-8' : error);
  }
}

/** The names in a folder, sorted. A missing folder has none. */
export async function namesIn(dir: string): Promise<string[]> {
  try {
    return (await readdir(dir)).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw refusalAt(dir, error);
  }
}

/** The path of the one entry whose name fits, whatever its letter case. */
export async function findEntry(dir: string, name: RegExp): Promise<string | undefined> {
  const [first, second] = (await namesIn(dir)).filter((entry) => name.test(entry));
  if (second !== undefined)
    throw refusalAt(dir, `holds both ${first ?? ''} and ${second}; keep one`);
  return first === undefined ? undefined : join(dir, first);
}

export async function makeFolder(dir: string, mode?: number): Promise<void> {
  try {
    await mkdir(dir, { recursive: true, mode });
  } catch (error) {
    throw refusalAt(dir, error);
  }
}

/** Writes a file unless it exists, and says whether it did. */
export async function writeNew(file: string, text: string): Promise<boolean> {
  try {
    await writeFile(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw refusalAt(file, error);
  }
}

/** One line, whatever a file's name or content holds. */
export function refusalAt(place: string, cause: unknown): Refusal {
  const code = cause instanceof Refusal ? cause.code : 'invalid';
  return new Refusal(code, `${place}: ${messageOf(cause)}`.replace(/\p{Cc}+/gu, ' '));
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
