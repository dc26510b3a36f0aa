// Builds whatever is out of date: the command into dist/, and the pages into .next/ (skipped with --server-only).
import './install.js';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, whenChanged } from './shell.js';

/** Bundled CommonJS packages call `require` for Node's own modules. */
const REQUIRE = "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);";

/**
 * The licence of each package that these files are from.
 * @param {string[]} files
 */
function licencesOf(files) {
  const packages = new Set(files.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const sections = [...packages].sort().map((folder) => {
    const names = readdirSync(join(root, folder)).filter((name) => /^(licen[cs]e|notice)/i.test(name));
    if (names.length === 0) throw new Error(`${folder} has no licence file. List it as external in scripts/build.js.`);
    const texts = names.map((name) => readFileSync(join(root, folder, name), 'utf8'));
    return [`==== ${folder.split('node_modules/').at(-1)}`, ...texts].join('\n\n');
  });
  return sections.join('\n');
}

/**
 * A single wide character makes V8 keep a whole script at two bytes a character. esbuild leaves those of tagged templates.
 * @param {string} source
 */
function inAscii(source) {
  return source.replace(/[\u0080-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

await whenChanged(
  'dist/.stamp',
  ['server', 'lib', 'package.json', 'package-lock.json', 'scripts/build.js'],
  async () => {
    const { build } = await import('esbuild');
    const { metafile, outputFiles } = await build({
      absWorkingDir: root,
      entryPoints: {
        cli: 'server/cli/main.ts',
        'cluster-worker': 'server/cli/cluster-thread.ts',
        'redaction-worker': 'server/sources/cluster/watch/redaction-worker.ts',
        'history-worker': 'server/history/sqlite/worker.ts',
        'postgres-worker': 'server/history/postgres/worker.ts',
      },
      outdir: 'dist',
      bundle: true,
      // Loading the dependencies file by file takes as long as all the rest of a start. The first four need their own
      // files, the next two lack licence texts to bundle with them, and most starts never load the last.
      external: ['next', 'libsql', 'open', 'tinypool', 'https-proxy-agent', 'pg', '@modelcontextprotocol/sdk'],
      banner: { js: REQUIRE },
      // Each thread keeps its own copy of its source. Names and short lines keep a stack trace readable.
      minifyWhitespace: true,
      lineLimit: 160,
      write: false,
      metafile: true,
      platform: 'node',
      target: 'node20',
      format: 'esm',
      logLevel: 'warning',
    });
    mkdirSync(join(root, 'dist'), { recursive: true });
    for (const { path, text } of outputFiles) writeFileSync(path, inAscii(text));
    writeFileSync(join(root, 'dist/LICENSES.txt'), licencesOf(Object.keys(metafile.inputs)));
  },
);

// ELK is served as it is published, beside its licence (EPL-2.0).
await whenChanged('public/elk/.stamp', ['package-lock.json'], () => {
  mkdirSync(join(root, 'public/elk'), { recursive: true });
  copyFileSync(join(root, 'node_modules/elkjs/lib/elk-worker.min.js'), join(root, 'public/elk/worker.js'));
  copyFileSync(join(root, 'node_modules/elkjs/LICENSE.md'), join(root, 'public/elk/LICENSE.md'));
});

// Only the dashboard, which is no subcommand, needs the pages. An MCP client would give up long before they were built.
const isSubcommand = /^[^-]/.test(process.argv[2] ?? '');
if (!isSubcommand && !process.argv.includes('--server-only')) {
  const inputs = ['app', 'components', 'lib', 'next.config.js', 'postcss.config.js', 'package-lock.json'];
  await whenChanged('.next/.stamp', inputs, () => {
    console.error('Building the pages (once).');
    run(process.execPath, ['node_modules/next/dist/bin/next', 'build'], { NEXT_TELEMETRY_DISABLED: '1' });
  });
}
