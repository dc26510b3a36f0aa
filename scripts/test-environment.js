/** A test's control plane is small. With one thread and fewer collections, its Go programs need less CPU. */
export const FRUGAL_GO = { GOMAXPROCS: '1', GOGC: '900', GOMEMLIMIT: '1GiB' };

/** The tests make much short-lived garbage, which a larger young generation collects less often. */
export const FRUGAL_NODE = ['--min-semi-space-size=32', '--max-semi-space-size=64'];

/** Only ends a test that hangs. On a slow, full machine one takes ten times as long as it does alone on a fast one. */
export const HUNG_MS = 600_000;

/** How long a test waits for a condition. Vitest's own second passes in one pause of a busy machine. */
export const PATIENCE_MS = 60_000;

/** The unit tests that `npm run test:quick` leaves out, by the reason that they are slow. */
export const SLOW_TESTS = {
  'start the command or a history database': [
    'server/cli/**',
    'server/history/**',
    '**/{recording-route,metrics,cluster-worker}.test.ts',
  ],
  'run the TypeScript compiler': ['**/toy-operation.test.ts'],
  'replay the whole demo': ['**/*demo.test.ts', '**/openapi.test.ts'],
  'generate many random clusters': ['**/malformed.test.ts', '**/odd-objects.test.ts', '**/incremental.test.ts'],
};
