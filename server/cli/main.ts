import { CommanderError } from 'commander';
import { HttpError } from '@/lib/api/http-error';
import { log, logProblem, print, stackOf } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { COMPLETE, complete } from './completion';
import { withPlainSwitches } from './kubectl-options';
import { createProgram } from './program';

/** 1 is kept for `check` finding something, so every other failure is 2. */
const FAILED = 2;

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : FAILED;
  if (error instanceof SourceError) logProblem('error', error.problem);
  else if (error instanceof HttpError) logProblem('error', error);
  else log(`error: ${stackOf(error)}`);
  return FAILED;
}

// Next swallows uncaught exceptions unless another handler is registered before its own.
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  // EPIPE means that a reader such as `head` closed the pipe, which is not a failure.
  process.exit(error.code === 'EPIPE' ? process.exitCode : exitCodeFor(error));
});

try {
  const [first, ...words] = process.argv.slice(2);
  if (first === COMPLETE) print((await complete(createProgram(), words)).join('\n'));
  else await createProgram().parseAsync(withPlainSwitches(process.argv));
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
// Next leaves handles open. Exiting from the callback lets a pipe take all of the output first.
process.stdout.write('', () => process.exit());
