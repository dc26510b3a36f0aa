// Installs the package as users do, outside the checkout, and opens the map from each installation.
// The image holds the same tarball, on a read-only filesystem, so running it must write nothing into it.
import { chromium } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startDashboard } from '@/e2e/support/dashboard';
import { packageRoot } from '@/server/platform/package-root';
import { findTestBrowser, QUIET_FLAGS } from './browser.js';

const folder = mkdtempSync(join(tmpdir(), 'driftmap-install-'));

function npm(cwd: string, ...args: string[]): void {
  execFileSync('npm', [...args, '--loglevel=error'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}

function checkUnwritten(installed: string, since: number): void {
  const paths = ['.', ...readdirSync(installed, { recursive: true, encoding: 'utf8' })];
  const written = paths.filter((path) => statSync(join(installed, path)).mtimeMs > since);
  if (written.length > 0) throw new Error(`Driftmap wrote into its own installation: ${written.join(', ')}`);
}

async function check(origin: string, spec: string): Promise<void> {
  const project = join(folder, origin);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  npm(project, 'install', '--no-audit', '--no-fund', '--prefer-offline', spec);
  const installedAt = Date.now();
  const dashboard = await startDashboard(['--demo'], { command: join(project, 'node_modules', '.bin', 'driftmap') });
  const browser = await chromium.launch({ executablePath: findTestBrowser(), args: QUIET_FLAGS });
  try {
    const page = await browser.newPage();
    await page.goto(`${dashboard.url}/map?namespace=shop`);
    await page.waitForSelector('[data-object-id="apps/Deployment/shop/web"]');
    console.log(
      `Installed from a ${origin}: the map opens with ${await page.locator('.react-flow__node').count()} cards.`,
    );
  } catch (error) {
    console.error(dashboard.output());
    throw error;
  } finally {
    await Promise.all([browser.close(), dashboard.stop()]);
  }
  checkUnwritten(join(project, 'node_modules', 'driftmap'), installedAt);
}

try {
  npm(packageRoot, 'pack', '--pack-destination', folder);
  await check('tarball', join(folder, readdirSync(folder).join()));
  // This builds the pages once more, which takes minutes on a small machine.
  if (process.argv.includes('--git')) await check('git URL', `git+${pathToFileURL(packageRoot).href}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
