import { Refusal } from '@cadre/domain';
import { execa } from 'execa';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  readonly cwd?: string;
  readonly env?: Environment;
  readonly input?: string | Uint8Array;
  /** Exit codes that are answers rather than failures. */
  readonly accept?: readonly number[] | 'any';
  /** In a session of its own, git cannot prompt and is not cut short by a Ctrl-C. */
  readonly detached?: boolean;
  readonly timeout?: number;
  /** A program, with its arguments, that starts git. */
  readonly launcher?: readonly string[];
}

export interface GitResult {
  readonly code: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

const MINIMUM = { major: 2, minor: 39 };
const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

/** Runs git with exactly the given environment. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { accept = [], env, launcher = [], input, ...rest } = options;
  const [program = 'git', ...words] = [...launcher, 'git', ...args];
  const result = await execa(program, words, {
    ...rest,
    env: { PATH: process.env.PATH, ...env, LC_ALL: 'C.UTF-8', LANGUAGE: 'C' },
    extendEnv: false,
    // As text, a word such as `ignore` would be taken for one of execa's modes.
    input: typeof input === 'string' ? Buffer.from(input) : input,
    stdin: input === undefined ? 'ignore' : 'pipe',
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    reject: false,
  });
  if (result.isMaxBuffer) throw new Refusal('over_limit', 'git gave more than 512 MiB of output');
  if (result.exitCode === undefined) {
    const cause = result.timedOut ? 'it timed out' : (result.code ?? result.signal);
    throw new Refusal('unavailable', `git could not run (${String(cause)}): is it installed?`);
  }
  const { buffer, byteOffset, byteLength } = result.stdout;
  const answer = {
    code: result.exitCode,
    stdout: Buffer.from(buffer, byteOffset, byteLength),
    stderr: Buffer.from(result.stderr).toString(),
  };
  if (answer.code === 0 || accept === 'any' || accept.includes(answer.code)) return answer;
  throw new Error(`git ${args[0] ?? ''} failed: ${complaint(answer)}`);
}

/** What git said was wrong, in one printable line. */
export function complaint({ stderr }: GitResult): string {
  return stderr
    .split(/[\r\n]+/)
    .filter((line) => !/^(hint:|Please make sure|and the repository|Aborting)/.test(line))
    .map((line) => line.replace(/^(fatal|error|remote):/, ''))
    .join(' ')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, 600);
}

export function textOf({ stdout }: GitResult): string {
  return stdout.toString().replace(/\n$/, '');
}

/** The server's own environment, for its credentials and settings, without what names a repository. */
export function userEnvironment(settings: readonly (readonly [string, string])[]): Environment {
  const local =
    /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|PREFIX|QUARANTINE_PATH|.*OBJECT_DIRECTOR.*|TRACE.*)$/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !local.test(name)));
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count), GIT_TERMINAL_PROMPT: '0' };
}

/** Refuses what `git --version` printed if it is too old to merge without a working tree. */
export function requireVersion(version: string): void {
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? '').split('.').map(Number);
  if (major > MINIMUM.major || (major === MINIMUM.major && minor >= MINIMUM.minor)) return;
  throw new Refusal(
    'invalid',
    `${version} is too old: install git ${MINIMUM.major}.${MINIMUM.minor} or later`,
  );
}
