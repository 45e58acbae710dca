/** What a function of the scripted agent is given. It runs in another process, so it can use nothing else. */
export interface Tools<Data> {
  run: {
    kind: string;
    member: string;
    purpose?: string;
    diff?: string;
    feedback: string[];
    comments: { author: string; text: string }[];
  };
  prompt: string;
  data: Data;
  sleep(ms: number): Promise<void>;
  /** Whether the test has given this signal. */
  signalled(name: string): boolean;
  until(signal: string): Promise<void>;
  exists(path: string): boolean;
  read(path: string): string;
  sh(command: string): string;
  write(path: string, content: string): void;
}

type Step<Data> = (tools: Tools<Data>) => unknown;

/** The text of an issue or a request that tells the scripted agent what to do in each kind of run. */
export function script<Data>(
  steps: { data?: Data } & Partial<Record<'plan' | 'execute' | 'review' | 'report', Step<Data>>>,
) {
  return JSON.stringify(steps, (_, value) => (typeof value === 'function' ? String(value) : value));
}

/** An issue whose executor writes these files. */
export function writes(files: Record<string, string>, waitMs = 0) {
  return script({
    data: { files, waitMs },
    execute: async ({ data, write, sleep }) => {
      await sleep(data.waitMs);
      for (const [path, content] of Object.entries(data.files)) write(path, content);
    },
  });
}

/** A request that the orchestrator turns into these issues. */
export function plans(...issues: object[]) {
  return script({
    data: issues,
    plan: ({ data }) => ({ plan: { title: 'The plan', issues: data } }),
  });
}

/** An issue whose executor writes these files once the test gives the signal. */
export function writesAfter(signal: string, files: Record<string, string>) {
  return script({
    data: { signal, files },
    execute: async ({ data, write, until }) => {
      await until(data.signal);
      for (const [path, content] of Object.entries(data.files)) write(path, content);
    },
  });
}

/** An issue whose executor runs this shell command. */
export function shell(command: string) {
  return script({ data: command, execute: ({ data, sh }) => void sh(data) });
}
