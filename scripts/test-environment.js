/** A test's control plane is small. With one thread and fewer collections, its Go programs need less CPU. */
const FRUGAL_GO = { GOMAXPROCS: '1', GOGC: '900', GOMEMLIMIT: '1GiB' };

/**
 * Node 20 spends a quarter of a short run on optimizing code that will hardly run again, and on collecting a small heap.
 * Later versions have a cheaper compiler, and lack the first flag. The tests leave no core free for a parallel collector.
 */
export const FRUGAL_NODE = [
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=600000'] : []),
  '--initial-old-space-size=256',
  '--min-semi-space-size=16',
  '--single-threaded-gc',
];

/** The tests make much short-lived garbage, which a larger young generation collects less often. */
export const LARGE_YOUNG_GENERATION = ['--min-semi-space-size=32', '--max-semi-space-size=64'];

/** For the programs that tests start. The benchmark starts the same ones without it. */
export const FRUGAL_ENV = { ...FRUGAL_GO, TEST_NODE_FLAGS: FRUGAL_NODE.join(' ') };

/** A test's page closes before optimizing its code has paid off. */
export const FRUGAL_CHROMIUM = ['--js-flags=--no-maglev,--no-turbofan,--single-threaded-gc', '--disable-gpu'];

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
