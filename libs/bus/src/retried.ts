import pRetry, { type Options } from 'p-retry';

/** p-retry, but only after a first failure: its set-up costs more than a request to the bus does. */
export function retried<Result>(
  attempt: () => Promise<Result>,
  canHelp: (error: unknown) => boolean,
  options: Options,
): Promise<Result> {
  return attempt().catch((first: unknown) => {
    if (!canHelp(first)) throw first;
    return pRetry(attempt, { ...options, shouldRetry: ({ error }) => canHelp(error) });
  });
}
