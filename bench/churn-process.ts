// Writes rollouts at a steady rate. It is a process of its own, so that it cannot delay the benchmark's clocks.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeToEtcd } from './cluster/etcd';
import { Rollouts } from './cluster/rollouts';
import { namespaceName, plansOf, SHAPES, type ShapeName } from './cluster/shapes';

const AT_ONCE = 20;

const [etcd = '', shape, rate] = process.argv.slice(2);
// The probes are in the first namespace, and nothing else may change the state of its cards.
const plans = plansOf(SHAPES[shape as ShapeName]).filter(({ namespace }) => namespace !== namespaceName(0));
const rollouts = new Rollouts(plans);
const stopping = new AbortController();
process.once('message', () => stopping.abort()).once('disconnect', () => process.exit());

const start = performance.now();
let written = 0;
process.send?.(0);
for (;;) {
  const writes = rollouts.step(stopping.signal.aborted ? 0 : AT_ONCE);
  if (writes.length === 0 && stopping.signal.aborted) break;
  written += await writeToEtcd(etcd, writes);
  await sleep(Math.max(0, start + (written * 1000) / Number(rate) - performance.now()));
}
process.send?.(written);
// The next build is measured on the same cluster.
await once(process, 'message');
await writeToEtcd(etcd, rollouts.undo());
process.exit();
