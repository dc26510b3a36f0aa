// Builds whatever is out of date: the command into dist/, and the pages into .next/ (skipped with --server-only).
import './install.js';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, whenChanged } from './shell.js';

await whenChanged('dist/.stamp', ['server', 'lib', 'package.json'], async () => {
  const { build } = await import('esbuild');
  await build({
    absWorkingDir: root,
    entryPoints: {
      cli: 'server/cli/main.ts',
      'cluster-worker': 'server/cli/cluster-thread.ts',
      'history-worker': 'server/history/worker.ts',
    },
    outdir: 'dist',
    bundle: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    format: 'esm',
    logLevel: 'warning',
  });
});

// ELK is served as it is published, beside its licence (EPL-2.0).
await whenChanged('public/elk/.stamp', ['package-lock.json'], () => {
  mkdirSync(join(root, 'public/elk'), { recursive: true });
  copyFileSync(join(root, 'node_modules/elkjs/lib/elk-worker.min.js'), join(root, 'public/elk/worker.js'));
  copyFileSync(join(root, 'node_modules/elkjs/LICENSE.md'), join(root, 'public/elk/LICENSE.md'));
});

if (!process.argv.includes('--server-only')) {
  const inputs = ['app', 'components', 'lib', 'next.config.js', 'postcss.config.js', 'package-lock.json'];
  await whenChanged('.next/.stamp', inputs, () => {
    console.error('Building the pages (once).');
    run(process.execPath, ['node_modules/next/dist/bin/next', 'build'], { NEXT_TELEMETRY_DISABLED: '1' });
  });
}
