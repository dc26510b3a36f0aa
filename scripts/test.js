// `npm test`: installs what the tests need, then runs the unit, integration and browser tests.
import './build.js';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { findTestBrowser } from './browser.js';
import { root, run } from './shell.js';
import { FRUGAL_NODE } from './test-environment.js';

const PLAYWRIGHT = 'node_modules/@playwright/test/cli.js';
const VITEST = 'node_modules/vitest/vitest.mjs';
const hasLab = process.platform === 'linux';

async function installBrowser() {
  if (findTestBrowser()) return;
  const { chromium } = await import('@playwright/test');
  if (existsSync(chromium.executablePath())) return;
  if (existsSync('/etc/debian_version') && process.getuid?.() === 0) {
    console.error("Installing Debian's Chromium for the browser tests (once).");
    const script = 'apt-get update -qq && apt-get install -qq -y --no-install-recommends chromium-headless-shell';
    spawnSync('sh', ['-c', script], { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
    if (findTestBrowser()) return;
  }
  run(process.execPath, [PLAYWRIGHT, 'install', 'chromium']);
}

/**
 * Runs one stage. Its output is printed in one piece when it ends, since another stage runs beside it.
 * @param {string} name
 * @param {string[]} args
 */
async function runStage(name, args) {
  console.log(`Running the ${name} tests.`);
  const start = Date.now();
  const child = spawn(process.execPath, [...FRUGAL_NODE, ...args], { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (output += String(text)));
  await once(child, 'close');
  const hasPassed = child.exitCode === 0;
  const verdict = `The ${name} tests ${hasPassed ? 'passed' : 'FAILED'} in ${Math.round((Date.now() - start) / 1000)} s.`;
  console.log(`${output}\n${verdict}`);
  // Named again at the end, where a reader of a long log looks.
  const failures = stripVTControlCharacters(output).match(/^ *(?:FAIL|✘) .*/gm) ?? [];
  return { hasPassed, verdict: [verdict, ...failures].join('\n') };
}

/**
 * Each has an output folder of its own, since Playwright empties it at the start.
 * @param {string[]} projects
 */
function runBrowserStage(...projects) {
  const flags = ['--workers=1', `--output=test-results/${projects.join('-')}`];
  const chosen = projects.map((name) => `--project=${name}`);
  return runStage(`browser (${projects.join(', ')})`, [PLAYWRIGHT, 'test', ...flags, ...chosen]);
}

await installBrowser();
// Fetched here, so that the download does not count against the first test's time limit.
if (hasLab) run(process.execPath, ['--import', 'tsx', 'scripts/lab-binaries.ts']);
// The browser and lab tests often wait, so they run side by side. The unit tests only compute and come in small pieces, so
// they start when the first stage ends, and keep every core busy to the end.
const waiting = hasLab
  ? [runBrowserStage('lab'), runBrowserStage('offline', 'own-lab'), runStage('lab', [VITEST, 'run', '--project=lab'])]
  : [runBrowserStage('offline')];
await Promise.race(waiting);
const unit = [VITEST, 'run', '--project=unit', ...(hasLab ? ['--project=postgres'] : [])];
const results = await Promise.all([...waiting, runStage('unit', unit)]);
console.log(`\n${results.map(({ verdict }) => verdict).join('\n')}`);

if (!hasLab) {
  const rule = '!'.repeat(100);
  console.error(`
${rule}
NOT RUN: every test against PostgreSQL, or a real API server (**/*.lab.test.ts, and e2e/*.spec.ts except *.offline.spec.ts).
The lab needs Linux: Kubernetes publishes no control plane for this system.${process.env.CI ? ' In CI that is a failure.' : ''}
${rule}`);
}
process.exitCode = results.every(({ hasPassed }) => hasPassed) && (hasLab || !process.env.CI) ? 0 : 1;
