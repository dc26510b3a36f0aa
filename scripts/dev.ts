// `npm run dev` runs this again after each edit. Worker threads load the bundles in dist/, so those are rebuilt first.
import { run } from './shell.js';

run(process.execPath, ['scripts/build.js', '--server-only']);
await import('@/server/cli/main');
