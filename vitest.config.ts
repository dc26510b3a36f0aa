import { defineConfig } from 'vitest/config';
import { ByProfile } from './lab/testing/sequencer.js';
import {
  FRUGAL_ENV,
  FRUGAL_NODE,
  HUNG_MS,
  LARGE_YOUNG_GENERATION,
  PATIENCE_MS,
  SLOW_TESTS,
} from './scripts/test-environment.js';

const NOT_OURS = ['node_modules/**', '.next/**', 'dist/**'];
const NEEDS_LAB = ['**/*.lab.test.ts'];
/** What every HistoryStore must do. `unit` runs these on SQLite, and `postgres` on PostgreSQL. */
const CONTRACT = ['server/history/{store,timeline,rewind,incidents,revisions,former}.test.ts'];
const NEEDS_POSTGRES = ['**/*.postgres.test.ts'];
const LEFT_OUT = process.env.DRIFTMAP_TEST_QUICK ? Object.values(SLOW_TESTS).flat() : [];

export default defineConfig({
  test: {
    globalSetup: 'scripts/vitest-setup.js',
    // No test mocks a module, and loading the kind table afresh for each file takes as long as many a test.
    isolate: false,
    experimental: { viteModuleRunner: false, nodeLoader: false },
    execArgv: [
      '--import',
      new URL('scripts/register-ts-hooks.js', import.meta.url).href,
      ...FRUGAL_NODE,
      ...LARGE_YOUNG_GENERATION,
    ],
    sequence: { sequencer: ByProfile },
    env: FRUGAL_ENV,
    testTimeout: HUNG_MS,
    hookTimeout: HUNG_MS,
    expect: { poll: { timeout: PATIENCE_MS } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['**/*.test.ts'],
          exclude: [...NOT_OURS, ...NEEDS_LAB, ...NEEDS_POSTGRES, ...LEFT_OUT],
          maxWorkers: '100%',
        },
      },
      {
        extends: true,
        test: {
          name: 'postgres',
          include: [...CONTRACT, ...NEEDS_POSTGRES],
          exclude: NOT_OURS,
          globalSetup: 'scripts/vitest-postgres.js',
          maxWorkers: '100%',
        },
      },
      {
        extends: true,
        test: {
          name: 'lab',
          include: NEEDS_LAB,
          exclude: NOT_OURS,
          // Each worker keeps one control plane, which its files use in turn.
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
          expect: { poll: { timeout: PATIENCE_MS, interval: 100 } },
        },
      },
    ],
  },
});
