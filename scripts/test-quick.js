// `npm run test:quick`: the unit tests, less those that take seconds. It needs no lab, no browser and no built pages.
import './install.js';
import { spawnSync } from 'node:child_process';
import { root } from './shell.js';
import { SLOW_TESTS } from './test-environment.js';

const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--project=unit', '--reporter=dot'];
const env = { ...process.env, DRIFTMAP_TEST_QUICK: '1' };
process.exitCode = spawnSync(process.execPath, vitest, { cwd: root, env, stdio: 'inherit' }).status ?? 1;

console.log('Left out, and run by `npm test`:');
console.log('- the lab tests (*.lab.test.ts) and the browser tests (e2e/)');
for (const [reason, patterns] of Object.entries(SLOW_TESTS))
  console.log(`- unit tests that ${reason}: ${patterns.join(', ')}`);
