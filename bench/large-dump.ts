// `npm run bench:dump`: the time and memory that `check` takes on a dump at the size limit.
import { dump } from 'js-yaml';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { MAX_FILE_BYTES } from '@/server/platform/text/limits';
import { namespaceName, objectsOf } from './cluster/shapes';

const REPORT_PEAK =
  "data:text/javascript,process.on('exit',()=>console.error(`peak=${process.resourceUsage().maxRSS}`))";

/** One namespace's objects, which are copied under other names. The arrow makes the text two bytes to a character. */
const objects = [...objectsOf({ nodes: 30, namespaces: [30] })].map((object) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { note: 'old → new' } },
}));
const FORMATS = {
  yaml: {
    head: 'apiVersion: v1\nitems:\n',
    items: dump(objects, { noRefs: true, skipInvalid: true }),
    between: '',
    tail: 'kind: List\n',
  },
  json: {
    head: '{"apiVersion":"v1","items":[',
    items: JSON.stringify(objects).slice(1, -1),
    between: ',',
    tail: '],"kind":"List"}',
  },
};

const folder = mkdtempSync(join(tmpdir(), 'driftmap-bench-'));
try {
  for (const [format, { head, items, between, tail }] of Object.entries(FORMATS)) {
    const path = join(folder, `dump.${format}`);
    const copies = Math.floor(MAX_FILE_BYTES / (Buffer.byteLength(items) + 100));
    for (let copy = 0; copy < copies; copy++) {
      appendFileSync(path, (copy === 0 ? head : between) + items.replaceAll(namespaceName(0), namespaceName(copy)));
    }
    appendFileSync(path, tail);
    const start = performance.now();
    const args = ['--import', REPORT_PEAK, resolve('dist/cli.js'), 'check', '--from', path];
    const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
    if (status !== 0 && status !== 1) throw new Error(stderr);
    const megabytes = (Number(/peak=(\d+)/.exec(stderr)?.[1]) * 1024) / 1e6;
    const seconds = (performance.now() - start) / 1000;
    console.log(
      `${format}: ${copies * objects.length} objects, ${seconds.toFixed(0)} s, at most ${megabytes.toFixed(0)} MB`,
    );
    rmSync(path);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
