import { DEMO_CALLS, EXPECTED_EDGES } from '@/conformance/expected-edges';
import { applyManifestSets, type AppliedSet } from '@/conformance/manifest-sets';
import { readSource } from '@/conformance/read-source';
import type { Suite } from '@/conformance/suite';
import { startLab, type Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { idOf, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { Edge } from '@/lib/k8s/wire';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { openCluster } from '@/server/sources/cluster/cluster-source';

type Report = { summary: string; faults: string[] };

/** Pods need only exist. Some never start, because they need a Secret that users are expected to create. */
async function waitForPods(lab: Lab): Promise<void> {
  const columns = 'custom-columns=:.status.replicas,:.status.currentNumberScheduled';
  await waitUntil('every workload to have pods', async () => {
    const rows = await lab.kubectl([
      'get',
      'deployments,daemonsets',
      '--all-namespaces',
      '--no-headers',
      '-o',
      columns,
    ]);
    return rows.split('\n').every((row) => row === '' || /[1-9]/.test(row));
  });
}

function shortName(id: ObjectId): string {
  const { kind, name } = parseId(id);
  return `${kind}/${name}`;
}

function sentenceOf({ from, type, to }: Edge): string {
  return `${shortName(from)} ${type} ${shortName(to)}`;
}

function fits(sentence: string, expected: string): boolean {
  const words = sentence.split(' ');
  return expected
    .split(' ')
    .every((word, index) => (word.endsWith('*') ? words[index]?.startsWith(word.slice(0, -1)) : words[index] === word));
}

function checkSet({ folder, objects }: AppliedSet, db: ClusterView, edges: readonly Edge[]): Report {
  const isSeen = (object: KubeObject): boolean => db.topology.get(idOf(object))?.uid === object.metadata.uid;
  const ids = new Set(objects.map(idOf));
  const sentences = edges.filter(({ from, to }) => ids.has(from) || ids.has(to)).map(sentenceOf);
  const expected = EXPECTED_EDGES[folder] ?? [];
  const unseen = objects.filter((object) => !isSeen(object));
  const absent = expected.filter((edge) => !sentences.some((sentence) => fits(sentence, edge)));
  const share = (all: readonly unknown[], failed: readonly unknown[]): string =>
    `${all.length - failed.length} of ${all.length}`;
  return {
    summary: `${folder}: ${share(objects, unseen)} objects, ${share(expected, absent)} expected relationships`,
    faults: [...unseen.map((object) => `not seen: ${idOf(object)}`), ...absent.map((edge) => `no edge: ${edge}`)],
  };
}

function checkDemoCalls(sets: readonly AppliedSet[], edges: readonly Edge[]): Report {
  const demo = sets.find(({ folder }) => folder === 'microservices-demo');
  const ids = new Set(demo?.objects.map(idOf));
  const calls = unique(
    edges.filter(({ from, type, inferred }) => ids.has(from) && type === 'calls' && inferred).map(sentenceOf),
  );
  return {
    summary: `microservices-demo: ${counted(calls.length, 'call')} inferred, ${DEMO_CALLS.length} in its files`,
    faults: [
      ...DEMO_CALLS.filter((call) => !calls.includes(call)).map((call) => `no edge: ${call}`),
      ...calls.filter((call) => !DEMO_CALLS.includes(call)).map((call) => `invented: ${call}`),
    ],
  };
}

export const suite: Suite = {
  name: 'manifests in the lab',
  async run(corpus) {
    const lab = await startLab();
    try {
      const sets = await applyManifestSets(lab, corpus);
      await waitForPods(lab);
      const cluster = await openCluster({ kubeconfig: lab.kubeconfigFor('driftmap'), namespaces: [] });
      if (!cluster) throw new Error('The lab has no kubeconfig.');
      const db = await readSource(cluster);
      const { edges } = unfoldedGraph(db, []);
      const reports = [...sets.map((set) => checkSet(set, db, edges)), checkDemoCalls(sets, edges)];
      return {
        passed: reports.every(({ faults }) => faults.length === 0),
        lines: reports.flatMap(({ summary, faults }) => [summary, ...faults.map((fault) => `  ${fault}`)]),
      };
    } finally {
      await lab.stop();
    }
  },
};
