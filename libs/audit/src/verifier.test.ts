import { generateKeyPairSync } from 'node:crypto';
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { CommitSchema, type Fact } from '@cadre/contracts';
import { sha256 } from '@cadre/event-log';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { markOf, publicKeyOf, signCheckpoint, type Checkpoint, type Entry } from './checkpoint.js';
import { exportLine, verifyExport } from './export-file.js';

const newKey = () => generateKeyPairSync('ed25519').privateKey;
const KEY = newKey();

/** An export in which each letter is a comment on the issue of that name, and each `!` a checkpoint. */
function exportOf(steps: string, key = KEY) {
  const heads = new Map<string, { hash: string; version: number }>();
  const checkpoints: Checkpoint[] = [];
  let open: Entry[] = [];
  const lines = [...steps].map((step, index) => {
    // Other workspaces' commits lie between these.
    const position = 3 * index + 1;
    let fact: Fact = {
      case: 'commentAdded',
      value: { author: 'user:a', text: `Comment ${index}`, mentionedUsers: [] },
    };
    if (step === '!') {
      checkpoints.push(signCheckpoint('w', checkpoints.at(-1), open, key));
      fact = {
        case: 'checkpointSigned',
        value: { checkpoint: checkpoints.at(-1), marks: open.map(markOf).join('') },
      };
      open = [];
    }
    const { hash: previousHash = '', version = 0 } = heads.get(step) ?? {};
    const commit = {
      workspace: 'w',
      aggregateKind: step === '!' ? 'trail' : 'issue',
      aggregateId: step,
      version: version + 1,
      previousHash,
      events: [{ kind: fact }],
    };
    const bytes = toBinary(CommitSchema, create(CommitSchema, commit));
    heads.set(step, { hash: sha256(bytes), version: version + 1 });
    open.push({ position, hash: sha256(bytes) });
    return exportLine({ position: BigInt(position), bytes });
  });
  return { lines, checkpoints };
}

/** The line with another actor, in its bytes and its JSON alike. */
function forged(line: string) {
  const { position, bytes } = JSON.parse(line);
  const commit = {
    ...fromBinary(CommitSchema, Buffer.from(bytes, 'base64')),
    actor: 'user:forger',
  };
  return exportLine({ position: BigInt(position), bytes: toBinary(CommitSchema, commit) });
}

describe('a sound export', () => {
  test('says how much of its tail no checkpoint covers', async () => {
    expect(await verifyExport(exportOf('aba!cab!').lines)).toMatchObject({
      problem: '',
      records: 8,
      checkpoints: 2,
      uncovered: 0,
      signers: [publicKeyOf(KEY)],
    });
    expect(await verifyExport(exportOf('aba!cab').lines)).toMatchObject({
      problem: '',
      uncovered: 3,
    });
  });

  test('is the same with a byte order mark, CRLF and blank lines', async () => {
    const { lines } = exportOf('ab!');
    expect(await verifyExport(['\uFEFF' + lines[0], '', `${lines[1]}\r`, lines[2]!, ''])).toEqual(
      await verifyExport(lines),
    );
  });
});

describe('tampering is found at its record', () => {
  const logs = fc
    .array(fc.constantFrom(...'abcdef!'), { minLength: 3, maxLength: 30 })
    .map((steps) => `a${steps.join('')}!`);
  const tamperings: Record<string, (lines: string[], at: number) => string[]> = {
    'altered in its JSON': (lines, at) =>
      lines.with(at, lines[at]!.replace('"workspace":"w"', '"workspace":"x"')),
    'altered in its JSON and its bytes': (lines, at) => lines.with(at, forged(lines[at]!)),
    'given another position': (lines, at) =>
      lines.with(
        at,
        lines[at]!.replace(/\d+/, (position) => String(Number(position) + 1)),
      ),
    removed: (lines, at) => lines.toSpliced(at, 1),
    'swapped with the next': (lines, at) => lines.toSpliced(at, 2, lines[at + 1]!, lines[at]!),
    'moved to the end': (lines, at) => [...lines.toSpliced(at, 1), lines[at]!],
    'cut in half': (lines, at) => lines.with(at, lines[at]!.slice(0, 40)),
  };

  test.each(Object.entries(tamperings))('%s', async (_, tamper) => {
    await fc.assert(
      fc.asyncProperty(logs, fc.nat(), async (steps, pick) => {
        const at = pick % (steps.length - 1);
        const { problem, record } = await verifyExport(tamper(exportOf(steps).lines, at));
        expect([problem !== '', record]).toEqual([true, at + 1]);
      }),
      { seed: 14, numRuns: 60 },
    );
  });
});

describe('with a checkpoint that was kept elsewhere', () => {
  const { lines, checkpoints } = exportOf('ab!cd!');
  const kept = checkpoints[1];

  test('the whole export passes', async () => {
    expect(await verifyExport(lines, { kept })).toMatchObject({
      problem: '',
      pinned: true,
      uncovered: 0,
    });
  });

  test('a cut tail fails, though it passes without', async () => {
    expect((await verifyExport(lines.slice(0, 3))).problem).toBe('');
    expect(await verifyExport(lines.slice(0, 3), { kept })).toMatchObject({
      problem: expect.stringContaining('cut'),
      record: 4,
    });
  });

  test('a history that was rewritten and signed afresh fails', async () => {
    expect((await verifyExport(exportOf('ab!ce!', newKey()).lines, { kept })).problem).toContain(
      'rewritten',
    );
  });

  test('a kept checkpoint that was itself altered is refused', async () => {
    expect((await verifyExport(lines, { kept: { ...kept!, commits: 1 } })).problem).toContain(
      "kept checkpoint's signature",
    );
  });
});

test("another key's checkpoints cover nothing where keys are known", async () => {
  expect(
    await verifyExport(exportOf('ab!', newKey()).lines, { keys: [publicKeyOf(KEY)] }),
  ).toMatchObject({ problem: '', uncovered: 2 });
});

test('an empty file is not sound', async () => {
  expect((await verifyExport([])).problem).toBe('there are no records');
});
