import { stripVTControlCharacters } from 'node:util';
import { clip } from '@cadre/domain';
import { type CheckoutFiles, present } from './checkout-files.js';
import { blockEnd } from './definitions.js';
import { dedent, type TextFile } from './text-file.js';
import { isTest } from './words.js';

/** A failed check, cut down to what a small model can use. */
export interface Failure {
  readonly message: string;
  /** The source of the first test that failed, or empty. */
  readonly test: string;
  /** The files that the output points to, and those that its tests exercise. */
  readonly suspects: TextFile[];
}

const TELLING =
  /error|fail|not ok|expected|actual|assert|panic|exception|\bgot\b|\bwant|!==?|✖|^E\s|^[\w/.]+[:(]\d+/i;
const NOISE =
  /^(at |ok |✔|ℹ|# |> |npm |\w*(Type|duration_ms|code|name|operator|generatedMessage): '|error: \|-$|File ")/;
const PLACE = /(?<![\w@./-])([\w@./-]+\.[A-Za-z]+)(?::|", line |\()(\d+)/g;
const TEST_HEAD = /^\s*(?:(?:it|test)\b|(?:async )?(?:def|func|fn) |(?:public )?void )/;

export async function readFailure(output: string, files: CheckoutFiles): Promise<Failure> {
  const text = stripVTControlCharacters(output);
  const mentions = [...text.matchAll(PLACE)].filter(
    ([, path = '']) => !path.includes('node_modules'),
  );
  const places = present(
    await Promise.all(
      mentions.slice(0, 12).map(async ([, path = '', line]) => {
        const file = await files.find(path);
        return file && { file, line: Number(line) - 1 };
      }),
    ),
  );
  const failed = places.find(({ file }) => isTest(file.path));
  return {
    message: essenceOf(text),
    test: failed ? clip(testAround(failed.file, failed.line), 800) : '',
    suspects: [
      ...places.map(({ file }) => file),
      ...(failed ? await files.testedBy(failed.file) : []),
    ],
  };
}

export function essenceOf(output: string): string {
  const lines = output
    .split('\n')
    .map((line) => clip(line.trim(), 200))
    .filter(Boolean);
  const telling = lines.filter((line) => TELLING.test(line) && !NOISE.test(line));
  return (telling.length > 0 ? [...new Set(telling)].slice(0, 6) : lines.slice(-6)).join('\n');
}

function testAround(file: TextFile, line: number): string {
  const start = file.lines.findLastIndex((text, at) => at <= line && TEST_HEAD.test(text));
  if (start < 0) return file.lines[line]?.trim() ?? '';
  return dedent(file.lines.slice(start, blockEnd(file.lines, start))).join('\n');
}
