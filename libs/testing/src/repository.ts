import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Contents by path. Undefined deletes the file. */
export type TestFiles = Readonly<Record<string, string | Uint8Array | undefined>>;

export function writeFiles(folder: string, files: TestFiles): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    if (content === undefined) {
      rmSync(path, { recursive: true });
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
  }
}

/** A real git repository, handled as its user would, whatever this machine's git settings are. */
export class TestRepository {
  constructor(readonly path: string) {}

  /** A repository with `files` in its first commit. */
  static create(
    path: string,
    files: TestFiles = { 'README.md': '# Test\n' },
    { branch = 'main', objectFormat = 'sha1' } = {},
  ): TestRepository {
    mkdirSync(path, { recursive: true });
    const repository = new TestRepository(path);
    repository.git('init', `--initial-branch=${branch}`, `--object-format=${objectFormat}`);
    repository.commit(files, 'First commit');
    return repository;
  }

  /** Git's output, without the last line break. Throws when git fails. */
  git(...args: string[]): string {
    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_AUTHOR_NAME: 'User',
      GIT_AUTHOR_EMAIL: 'user@example.com',
      GIT_COMMITTER_NAME: 'User',
      GIT_COMMITTER_EMAIL: 'user@example.com',
    };
    const options = { cwd: this.path, env, encoding: 'utf8', stdio: 'pipe' } as const;
    return execFileSync('git', ['-c', 'gc.auto=0', ...args], options).replace(/\n$/, '');
  }

  write(files: TestFiles): void {
    writeFiles(this.path, files);
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), 'utf8');
  }

  /** Writes `files`, commits everything, and names the commit. */
  commit(files: TestFiles, message = 'Change files'): string {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    return this.head();
  }

  head(ref = 'HEAD'): string {
    return this.git('rev-parse', ref);
  }

  clone(path: string, ...flags: string[]): TestRepository {
    this.git('clone', '--quiet', '--no-local', ...flags, this.path, path);
    return new TestRepository(path);
  }

  /** Installs a shell script as a hook. */
  hook(name: string, script: string): void {
    const hooks = join(this.git('rev-parse', '--absolute-git-dir'), 'hooks');
    mkdirSync(hooks, { recursive: true });
    writeFileSync(join(hooks, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
}
