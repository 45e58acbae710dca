import type { Session } from '../session.js';
import { type Ports, startLocalStack } from '../stack/local-stack.js';
import { stopSignal } from '../stack/shutdown.js';

export async function up(session: Session, ports: Ports): Promise<void> {
  const stack = await startLocalStack(session, await session.folder(), ports);
  try {
    const stopped = stopSignal();
    const { url, grpc } = stack;
    session.terminal.confirm(`ready ${url} grpc ${grpc}`, { url, grpc });
    await Promise.race([stopped, stack.failed]);
  } finally {
    await stack.stop();
  }
}
