import type { Session } from '../session.js';
import { type Ports, startLocalStack } from '../stack/local-stack.js';
import { stopSignal } from '../stack/shutdown.js';
import { normal } from '../terminal/style.js';
import { consoleNote } from './console.js';

export async function up(session: Session, ports: Ports): Promise<void> {
  const stack = await startLocalStack(session, await session.folder(), ports);
  try {
    const stopped = stopSignal();
    const { url, grpc } = stack;
    const note = await consoleNote(stack, session);
    session.terminal.confirm(`ready ${url} grpc ${grpc}`, { url, grpc });
    session.terminal.note(normal, note);
    await Promise.race([stopped, stack.failed]);
  } finally {
    await stack.stop();
  }
}
