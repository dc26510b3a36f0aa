// Installs the package as users do, outside the checkout, and opens the map from each installation.
// The image holds the same tarball, on a read-only filesystem, so running it must write nothing into it.
// `--git` adds an install from a git URL, and `--node 24` runs the tarball on that Node too.
import { chromium } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startDashboard } from '@/e2e/support/dashboard';
import { findConda, installFromCondaForge } from '@/lab/binaries/conda';
import { Janitor } from '@/lab/process/janitor';
import { packageRoot } from '@/server/platform/package-root';
import { findTestBrowser, QUIET_FLAGS } from './browser.js';

const { values: options } = parseArgs({ options: { git: { type: 'boolean' }, node: { type: 'string' } } });
const folder = mkdtempSync(join(tmpdir(), 'driftmap-install-'));
const janitor = new Janitor(folder);

function npm(cwd: string, ...args: string[]): void {
  execFileSync('npm', [...args, '--loglevel=error'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}

function checkUnwritten(installed: string, since: number): void {
  const paths = ['.', ...readdirSync(installed, { recursive: true, encoding: 'utf8' })];
  const written = paths.filter((path) => statSync(join(installed, path)).mtimeMs > since);
  if (written.length > 0) throw new Error(`Driftmap wrote into its own installation: ${written.join(', ')}`);
}

/** Gives the folder of the project that it is installed in. */
function install(name: string, spec: string): string {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  npm(project, 'install', '--no-audit', '--no-fund', '--prefer-offline', spec);
  return project;
}

/** Gives the path of its `node`. */
async function installNode(major: string): Promise<string> {
  const conda = findConda(process.env.PATH);
  if (conda === undefined)
    throw new Error(`Node ${major} comes from conda-forge, which needs micromamba, mamba or conda.`);
  const prefix = join(folder, `node-${major}`);
  await installFromCondaForge(janitor, conda, prefix, [`nodejs=${major}`]);
  return join(prefix, 'bin', 'node');
}

async function check(origin: string, project: string, node = process.execPath): Promise<void> {
  const startedAt = Date.now();
  const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();
  const command = join(project, 'node_modules', '.bin', 'driftmap');
  // kubectl finds a plugin by its file's name.
  const plugin = join(project, 'node_modules', '.bin', 'kubectl-driftmap');
  const help = execFileSync(node, [plugin, '--help'], { encoding: 'utf8' });
  if (!help.includes('kubectl driftmap check')) throw new Error(`The kubectl plugin printed: ${help}`);
  const dashboard = await startDashboard(['--demo'], { command, node });
  const browser = await chromium.launch({ executablePath: findTestBrowser(), args: QUIET_FLAGS });
  try {
    const page = await browser.newPage();
    await page.goto(`${dashboard.url}/map?namespace=shop`);
    await page.waitForSelector('[data-object-id="apps/Deployment/shop/web"]');
    console.log(
      `Installed from a ${origin}, on Node ${version}: the map opens with ${await page.locator('.react-flow__node').count()} cards.`,
    );
  } catch (error) {
    console.error(dashboard.output());
    throw error;
  } finally {
    await Promise.all([browser.close(), dashboard.stop()]);
  }
  checkUnwritten(join(project, 'node_modules', 'driftmap'), startedAt);
}

try {
  npm(packageRoot, 'pack', '--pack-destination', folder);
  const fromTarball = install('tarball', join(folder, readdirSync(folder).join()));
  await check('tarball', fromTarball);
  if (options.node !== undefined) await check('tarball', fromTarball, await installNode(options.node));
  // This installs the development dependencies and builds the pages once more.
  if (options.git) await check('git URL', install('git', `git+${pathToFileURL(packageRoot).href}`));
} finally {
  await janitor.dismiss();
}
