#!/usr/bin/env node
import { runCli } from './program.js';

// A reader that has seen enough, as in `cadre issue list | head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

// Not awaited: a top-level await here would deadlock the chunks that load on demand.
void runCli(process.argv.slice(2), process).then(async (status) => {
  // A stopped service may leave a timer or a native thread behind, so flush and leave.
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((flushed) => stream.write('', flushed));
  }
  process.exit(status);
});
