import { setTimeout as sleep } from 'node:timers/promises';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const PATIENCE_MS = 20_000;
// npm passes on the Ctrl-C that the terminal has already sent, so one key press can come twice.
const ECHO_MS = 1000;

/** Resolves when the process is asked to stop. Asked again, it ends at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const forget = (): void => SIGNALS.forEach((signal) => process.off(signal, stop));
    const stop = (): void => {
      setTimeout(forget, ECHO_MS).unref();
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}

/** Waits for a clean stop, but not for ever: all that matters is in the log already. */
export async function inTime(stopping: Promise<unknown>): Promise<void> {
  await Promise.race([stopping, sleep(PATIENCE_MS, undefined, { ref: false })]);
}
