import { posix } from 'node:path';
import type { Job } from '@cadre/sandbox';
import type { Workbench } from '../../runtime-port.js';
import { isEditable, TextFile } from './text-file.js';

const MAX_IMPORTS = 20;
const MAX_HOLDERS = 100;
const SEARCH_MS = 60_000;

/** Finds the files that issues, stack traces and imports speak of. */
export class CheckoutFiles {
  constructor(
    private readonly job: Pick<Job, 'readFile' | 'run'>,
    private readonly workbench: Pick<Workbench, 'relevantFiles'>,
  ) {}

  async exists(path: string): Promise<boolean> {
    return isInside(path) && (await this.job.readFile(path)) !== undefined;
  }

  async open(path: string): Promise<TextFile | undefined> {
    const content = isInside(path) ? await this.job.readFile(path) : undefined;
    return content !== undefined && isEditable(content) ? new TextFile(path, content) : undefined;
  }

  /** The file that a path means, though it be absolute or lack its first folders. */
  async find(mention: string): Promise<TextFile | undefined> {
    if (mention.startsWith('/')) {
      const parts = mention.split('/').filter(Boolean);
      return this.first(parts.map((_, index) => parts.slice(index).join('/')));
    }
    return (await this.open(mention)) ?? this.first(await this.endingIn(mention));
  }

  /** The same, but never a guess between two. */
  async only(mention: string): Promise<TextFile | undefined> {
    const paths = (await this.exists(mention)) ? [mention] : await this.endingIn(mention);
    return paths.length === 1 ? this.first(paths) : undefined;
  }

  async matching(text: string, limit: number): Promise<TextFile[]> {
    const paths = (await this.workbench.relevantFiles(text)).slice(0, limit);
    return present(await Promise.all(paths.map((path) => this.open(path))));
  }

  /** Every file that holds the word, or undefined if they are too many or one cannot be edited. */
  async holding(word: string): Promise<TextFile[] | undefined> {
    const grep = ['git', '-c', 'core.quotePath=false', 'grep', '--untracked', '-lIwF', '-e', word];
    const { ending, exitCode, output } = await this.job.run({
      command: grep,
      timeoutMs: SEARCH_MS,
    });
    const paths = output.split('\n').filter(Boolean);
    if (ending !== 'exited' || exitCode > 1 || paths.length > MAX_HOLDERS) return undefined;
    const files = present(await Promise.all(paths.map((path) => this.open(path))));
    return files.length === paths.length ? files : undefined;
  }

  /** What a test imports from the checkout, and the file that it is named after. */
  async testedBy(test: TextFile): Promise<TextFile[]> {
    const { dir, ext, base } = posix.parse(test.path);
    const content = test.lines.join('\n');
    const relative = [...content.matchAll(/['"](\.\.?\/[\w@./-]+)['"]/g)].map(([, name = '']) => {
      const path = posix.join(dir, name);
      return [path, path.replace(/\.[cm]?jsx?$/, '') + ext, `${path}/index${ext}`];
    });
    const modules = [...content.matchAll(/^(?:from|import) ([\w.]+)/gm)].map(([, name = '']) => {
      const path = name.replaceAll('.', '/') + ext;
      return [posix.join(dir, path), path, `src/${path}`];
    });
    const namesake = [posix.join(dir, base.replace(/^test_|[._-](test|spec)(?=\.)/, ''))];
    const guesses = [...relative, ...modules].slice(0, MAX_IMPORTS);
    return present(await Promise.all([...guesses, namesake].map((paths) => this.first(paths))));
  }

  private async endingIn(mention: string): Promise<string[]> {
    const ending = `/${mention}`.toLowerCase();
    const similar = await this.workbench.relevantFiles(mention);
    return similar.filter((path) => `/${path}`.toLowerCase().endsWith(ending));
  }

  private async first(paths: string[]): Promise<TextFile | undefined> {
    for (const path of paths) {
      const file = await this.open(path);
      if (file) return file;
    }
    return undefined;
  }
}

export function isInside(path: string): boolean {
  return path
    .split('/')
    .every((part) => !['', '.', '..', '.git', 'node_modules'].includes(part.toLowerCase()));
}

export function present<Item>(items: (Item | undefined)[]): Item[] {
  return items.filter((item) => item !== undefined);
}
