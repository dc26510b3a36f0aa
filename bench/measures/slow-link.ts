import { SHAPES } from '@/bench/cluster/shapes';
import type { Figures } from '@/bench/figures';
import { snapshotOf } from '@/bench/snapshot';
import type { Stage } from '@/bench/stage';
import { startDashboard } from '@/e2e/support/dashboard';
import { FaultProxy } from '@/lab/fault-proxy/fault-proxy';
import { waitUntil } from '@/lab/wait';
import { CONFIG_MAP, DEPLOYMENT, NODE, POD, REPLICA_SET, SERVICE } from '@/lib/k8s/kind-keys';

const LINK = { bytesPerSecond: 1_000_000, latencyMs: 100 };
const CORE_KINDS = [POD, DEPLOYMENT, REPLICA_SET, SERVICE, CONFIG_MAP, NODE];

/** A second dashboard, behind a slow link on which every third request for a custom kind gets a 429. */
export async function measureSlowLink({ lab, shape, command }: Stage): Promise<Figures> {
  if (!('customKinds' in SHAPES[shape])) return {};
  const proxy = await FaultProxy.start(lab);
  Object.assign(proxy.link, LINK);
  let asked = 0;
  proxy.inject(({ resource }) => resource.endsWith('.example') && ++asked % 3 === 0, {
    type: 'refuse',
    status: 429,
    retryAfterSeconds: 1,
  });
  const start = performance.now();
  const seconds = (): number => (performance.now() - start) / 1000;
  const dashboard = await startDashboard(['--kubeconfig', proxy.kubeconfigFor('driftmap')], { ready: false, command });
  try {
    await waitUntil('the core kinds', async () => {
      const { hierarchy } = await snapshotOf(dashboard, 'view=hierarchy');
      return CORE_KINDS.every((kind) => hierarchy?.kinds[kind]?.sight === 'complete');
    });
    const slowCore = seconds();
    await waitUntil('every kind', async () => (await fetch(`${dashboard.url}/readyz`)).ok);
    return { slowCore, slowAll: seconds() };
  } finally {
    await dashboard.stop();
    await proxy.stop();
  }
}
