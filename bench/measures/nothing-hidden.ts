import { Application } from '@/bench/cluster/application';
import { puts, writeToEtcd } from '@/bench/cluster/etcd';
import { plansOf, SHAPES } from '@/bench/cluster/shapes';
import type { Figures } from '@/bench/figures';
import { bareList } from '@/bench/floor';
import { HOME } from '@/bench/probe';
import { snapshotOf } from '@/bench/snapshot';
import { whenShown, withTab, type Stage } from '@/bench/stage';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVENT } from '@/lib/k8s/kind-keys';
import { sumCounts, totalOf } from '@/lib/k8s/state-counts';

async function totalOnCards(stage: Stage, query: string): Promise<number> {
  const { map } = await snapshotOf(stage.dashboard, `view=map&${query}`);
  return totalOf(sumCounts(Object.values(map?.cards ?? {}).map(({ counts }) => counts)));
}

/** Compares the totals on the folded maps, and of each common kind, with a fresh list. */
export async function measureTotals(stage: Stage): Promise<Figures> {
  const { counts } = await bareList(stage.lab.client);
  const sum = (kinds: Iterable<[string, number]>): number =>
    [...kinds].reduce((total, [kind, count]) => (kind === EVENT ? total : total + count), 0);
  const inHome = await bareList(stage.lab.client, 'identity', HOME);
  const pairs = [
    [sum(counts), await totalOnCards(stage, '')],
    [sum(inHome.counts), await totalOnCards(stage, `namespace=${HOME}`)],
  ];
  for (const [kind, count] of counts) {
    if (count < 100 || kind === EVENT) continue;
    pairs.push([
      count,
      totalOf((await snapshotOf(stage.dashboard, `view=hierarchy&kind=${kind}`)).table?.counts ?? {}),
    ]);
  }
  return { objects: sum(counts) + (counts.get(EVENT) ?? 0), miscounted: pairs.filter(([a, b]) => a !== b).length };
}

/** Breaks the cluster's very last pod, and follows what is red from the cluster map until it is in the inspector. */
export async function measureClicks(stage: Stage): Promise<Figures> {
  const [plan] = plansOf(SHAPES[stage.shape]).slice(-1);
  if (plan === undefined) return {};
  const [broken, mended] = (['crashing', 'ready'] as const).map((phase) => new Application(plan).pod(9, phase));
  const put = (pod: KubeObject | undefined): Promise<number> => writeToEtcd(stage.lab.etcd, puts(pod ? [pod] : []));
  await put(broken);
  const clicks = await withTab(stage.browser, async (page) => {
    await page.goto(`${stage.dashboard.url}/map`);
    const pod = `[data-object-id="${idOf(broken as KubeObject)}"][data-state=degraded]`;
    const steps = [`[data-object-id="core/Namespace/_/${plan.namespace}"][data-state=degraded]`, pod];
    for (const step of steps) await page.click(step);
    await whenShown(page, '[data-inspected-state=degraded]');
    await page.waitForURL((url) => url.searchParams.get('selected') === idOf(broken as KubeObject));
    return steps.length;
  });
  await put(mended);
  return { clicks };
}
