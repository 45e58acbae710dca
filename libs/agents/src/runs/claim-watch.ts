import type { Aggregate, Claim, RunHistory, Stamp } from '@cadre/domain';
import type { EventLog } from '@cadre/event-log';

const LOOK_AGAIN_MS = 2_000;

/** Its signal aborts once the log no longer holds the run as live, as after a cancel or a takeover. */
export function watchClaim<State extends Stamp & RunHistory>(
  log: EventLog,
  aggregate: Aggregate<State>,
  subject: State,
  run: Claim,
): { signal: AbortSignal; stop: () => void } {
  const ended = new AbortController();
  const look = (): void => {
    log.load(aggregate, subject).then(
      ({ live }) => {
        if (live?.id !== run.id) ended.abort(new Error('the run was ended'));
      },
      // A bus that stays away ends the run through the heartbeat.
      () => undefined,
    );
  };
  const stopListening = log.store.onAppend(
    { workspace: subject.workspace, kind: aggregate.kind, id: subject.id },
    look,
  );
  const timer = setInterval(look, LOOK_AGAIN_MS);
  return {
    signal: ended.signal,
    stop: () => {
      stopListening();
      clearInterval(timer);
    },
  };
}
