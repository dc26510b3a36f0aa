// A process that keeps history in a folder, and changes one ConfigMap every few milliseconds until it is ended.
// It prints a line of JSON for each change.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { History } from '@/server/history/history';

const [folder = '', writer = ''] = process.argv.slice(2);
const { source, emit } = manualSource(Date.now);
const engine = new Engine(source);
const history = new History(engine, { locate: () => Promise.resolve(join(folder, 'test')) });
engine.start();
emit({ type: 'connection', connection: { status: 'connected' } });
emit({ type: 'coverage', coverage: { kind: '*', namespace: null, status: 'synced' } });

let n = 0;
setInterval(() => {
  const data = { writer, n: ++n, noise: randomBytes(1000).toString('hex') };
  const metadata = { name: 'counter', namespace: 'shop' };
  emit({ type: 'upsert', object: { apiVersion: 'v1', kind: 'ConfigMap', metadata, data } });
  const { topology } = engine.read(EVERYTHING);
  const live = (topology.body('core/ConfigMap/shop/counter')?.data as typeof data).n;
  console.log(JSON.stringify({ n, live, ...history.status }));
}, 10);
// The test's end closes the pipe, however the test ends.
process.stdin.resume().on('end', () => process.exit());
