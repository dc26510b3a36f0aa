import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const SHELL = 'chromium-headless-shell';
const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** Keeps Chromium from calling home, which a closed network refuses noisily. */
export const QUIET_FLAGS = ['--disable-background-networking', '--disable-component-update', '--disable-sync'];

/** @returns {string | undefined} the browser named in DRIFTMAP_BROWSER, else a Chromium on PATH */
export function findBrowser() {
  return firstOf([...NAMES, SHELL]);
}

/** Prefers the headless shell: a whole Chromium builds a window for each test, which doubles the work. */
export function findTestBrowser() {
  return firstOf([SHELL, ...NAMES]);
}

/** @param {string[]} names */
function firstOf(names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.DRIFTMAP_BROWSER || candidates.find((path) => existsSync(path));
}

/** The headless shell otherwise hints text, which makes it wider or narrower than in a window. */
export const UNHINTED = '--font-render-hinting=none';
