import { defineConfig } from '@playwright/test';
import { findTestBrowser, QUIET_FLAGS, UNHINTED } from './scripts/browser.js';
import { FRUGAL_CHROMIUM, FRUGAL_ENV, HUNG_MS, PATIENCE_MS } from './scripts/test-environment.js';

Object.assign(process.env, FRUGAL_ENV);

const OFFLINE = '**/*.offline.spec.ts';
const OWN_LAB = '**/recovery.spec.ts';

export default defineConfig({
  testDir: 'e2e',
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: HUNG_MS,
  expect: { timeout: PATIENCE_MS },
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: findTestBrowser(), args: [...QUIET_FLAGS, UNHINTED, ...FRUGAL_CHROMIUM] },
  },
  projects: [
    // The longest goes first, in one worker so that its specs share one lab. The offline ones share one demo server.
    { name: 'lab', testIgnore: [OFFLINE, OWN_LAB], workers: 1 },
    { name: 'offline', testMatch: OFFLINE, workers: 1 },
    { name: 'own-lab', testMatch: OWN_LAB },
  ],
});
