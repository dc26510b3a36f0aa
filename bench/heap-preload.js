// Preloaded into every thread of the measured process. On SIGUSR2 each thread collects its garbage and writes its
// heap's size, and the ids of its own workers, to a file in DRIFTMAP_BENCH_HEAP.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { BroadcastChannel, isMainThread, threadId } from 'node:worker_threads';

/** @type {Set<number>} */
const workers = new Set();
process.on('worker', (worker) => {
  const id = worker.threadId;
  workers.add(id);
  worker.once('exit', () => workers.delete(id));
});

function report() {
  setFlagsFromString('--expose-gc');
  // The second collection waits for the first one's sweep of ArrayBuffers.
  runInNewContext('gc(); gc()');
  const { heapUsed, external } = process.memoryUsage();
  const file = join(process.env.DRIFTMAP_BENCH_HEAP ?? '', String(threadId));
  writeFileSync(`${file}.partial`, JSON.stringify({ heapUsed, external, workers: [...workers] }));
  renameSync(`${file}.partial`, file);
}

const channel = new BroadcastChannel('driftmap-bench-heap');
channel.onmessage = report;
channel.unref();
if (isMainThread) {
  process.on('SIGUSR2', () => {
    channel.postMessage('report');
    report();
  });
}
