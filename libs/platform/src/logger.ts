import { destination, pino, stdTimeFunctions, type LogFn, type Logger as Pino } from 'pino';
import type { Settings } from './settings.js';

/** A service's structured log. A class, so that Nest can inject it. */
export abstract class Logger {
  abstract readonly debug: LogFn;
  abstract readonly info: LogFn;
  abstract readonly warn: LogFn;
  abstract readonly error: LogFn;
}

export function createLogger(service: string, { logLevel, logFile }: Settings): Pino {
  return pino(
    {
      level: logLevel,
      base: { service, pid: process.pid },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    destination({ dest: logFile ?? 1, sync: true, mkdir: true }),
  );
}
