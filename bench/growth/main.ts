// `npm run bench:growth`: how the cost of each answer grows with ten times the size. docs/performance.md gives the method.
import { createGraph } from '@/lib/analysis';
import { findingsBy, type ClusterView } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import { incidents } from '@/lib/analysis/incidents/findings';
import { screen } from '@/lib/api/screen';
import { objectId, type KubeObject } from '@/lib/k8s/identity';
import { CONFIG_MAP, DEPLOYMENT, NAMESPACE, POD } from '@/lib/k8s/kind-keys';
import { EVERYTHING } from '@/lib/k8s/scope';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import { impact } from '@/lib/views/impact/impact';
import { objectDetail } from '@/lib/views/object-detail';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { BROTLI } from '@/server/platform/compressor';
import { GROWTH_SHAPES, HOME, SHARED } from './shapes';

const ONLY = new RegExp(process.argv[2] ?? '');
const NOW = Date.now();

const firstPod = (db: ClusterView): string => db.topology.list(POD, HOME)[0]?.id ?? objectId(DEPLOYMENT, HOME, 'app-0');
const draw = (query: object) => (db: ClusterView) => screen(db, screenQuerySchema.parse(query));

const ANSWERS: Record<string, (db: ClusterView) => unknown> = {
  'All findings': incidents,
  'Opening a pod': (db) => objectDetail(db, firstPod(db)),
  'The impact of the shared ConfigMap': (db) => impact(db, objectId(CONFIG_MAP, HOME, SHARED), 'cluster'),
  'The impact of the namespace': (db) => impact(db, objectId(NAMESPACE, null, HOME), 'cluster'),
  'The cluster map': draw({}),
  "The namespace's map": draw({ namespace: HOME }),
  'Its networking lens': draw({ namespace: HOME, lens: 'networking' }),
  "A pod's map": (db) => draw({ focus: firstPod(db) })(db),
  Posture: (db) => findingsBy(db, 'posture'),
  'The whole graph as JSON': (db) => JSON.stringify(unfoldedGraph(db, [])),
  "One namespace's graph": (db) => unfoldedGraph(db, [HOME]),
};

function cpuMsOf(work: () => unknown): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return Math.round((user + system) / 1000);
}

function measure(objects: readonly KubeObject[]): Map<string, number> {
  const graph = createGraph({ compressor: BROTLI });
  const reader = new GraphReader(graph);
  const read = (): ClusterView => reader.read(EVERYTHING, NOW);
  const load = (): void => {
    for (const object of objects) graph.apply({ type: 'upsert', object }, NOW);
    graph.apply({ type: 'coverage', coverage: { kind: EVERY_KIND, namespace: null, status: 'synced' } }, NOW);
    read();
  };
  const loaded = cpuMsOf(load);
  const answers = Object.entries(ANSWERS).map(([name, answer]) => [name, cpuMsOf(() => answer(read()))] as const);
  return new Map([['Taking it in', loaded], ...answers]);
}

const columns = Object.entries(GROWTH_SHAPES)
  .filter(([name]) => ONLY.test(name))
  .map(([name, { size, objects }]) => {
    // The first run is for the compiler.
    const [, small, large] = [size / 10, size / 10, size].map((each) => measure([...objects(each)]));
    return { title: `\`${name}\`, ${size / 10} → ${size}`, small, large };
  });
const rows = ['Taking it in', ...Object.keys(ANSWERS)].map((name) => [
  name,
  ...columns.map(({ small, large }) => `${small?.get(name) ?? ''} → ${large?.get(name) ?? ''}`),
]);
const titles = columns.map(({ title }) => title);
for (const cells of [['CPU (ms)', ...titles], [':--', ...titles.map(() => '--:')], ...rows])
  console.log(`| ${cells.join(' | ')} |`);
