import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { readSource } from '@/conformance/read-source';
import type { Suite } from '@/conformance/suite';
import { findings } from '@/lib/analysis/incidents/findings';
import { Field } from '@/lib/k8s/field';
import type { Json } from '@/lib/k8s/json';
import { counted } from '@/lib/k8s/text';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { openFiles } from '@/server/sources/files/files-source';

type Dump = {
  path: string;
  /** The objects that really were in trouble. Each must have a warning or an error, and no other may. */
  broken?: string[];
  /** The files that are not valid YAML. */
  unreadable?: string[];
};

const DUMPS: Dump[] = [
  { path: 'kubectl-dumps/cassandra' },
  { path: 'kubectl-dumps/cronjob-deployed.yaml' },
  { path: 'kubectl-dumps/minikube.yml' },
  { path: 'kubectl-dumps/wordpress' },
  {
    path: 'support-bundle',
    broken: [
      'apps/Deployment/velero/velero',
      'apps/ReplicaSet/velero/velero-6996dd565b',
      'core/Pod/velero/velero-6996dd565b-xl44t',
    ],
    unreadable: ['engines.longhorn.io', 'instancemanagers.longhorn.io', 'replicas.longhorn.io'],
  },
];

/** Read with another parser than Driftmap's, so that the two do not share a fault. Events are not in the graph. */
async function uidsIn(path: string): Promise<string[]> {
  const names = (await stat(path)).isDirectory() ? await readdir(path, { recursive: true }) : [''];
  const files = names.map((name) => join(path, name)).filter((file) => /\.(json|ya?ml)$/.test(file));
  const texts = await Promise.all(files.map((file) => readFile(file, 'utf8')));
  return texts
    .flatMap(valuesOf)
    .flatMap((value) => [value, ...value.items(), ...value.get('items').items()])
    .filter((object) => !object.get('involvedObject').exists)
    .flatMap((object) => object.get('metadata', 'uid').string ?? []);
}

function valuesOf(text: string): Field[] {
  try {
    if (/^[[{]/.test(text)) return [new Field(JSON.parse(text) as Json)];
    return parseAllDocuments(text).map((document) => new Field(document.toJS() as Json));
  } catch {
    return [];
  }
}

async function check(corpus: string, { path, broken = [], unreadable = [] }: Dump): Promise<[string, ...string[]]> {
  const location = join(corpus, 'clusters', path);
  const db = await readSource(await openFiles({ paths: [location], namespaces: [], complete: false }));
  const loaded = new Set(db.topology.everythingIn(null).map(({ uid }) => uid));
  const dumped = new Set(await uidsIn(location));
  const alarms = findings(db, []).filter(({ severity }) => severity !== 'info');
  const problems = db.unreadable.map(({ message }) => message);
  const { edges } = unfoldedGraph(db, []);
  return [
    `${path}: ${counted(dumped.size, 'object')}, ${counted(edges.length, 'edge')}, ${counted(alarms.length, 'finding')}`,
    ...[...dumped].filter((uid) => !loaded.has(uid)).map((uid) => `not loaded: the object with uid ${uid}`),
    ...alarms.filter(({ object }) => !broken.includes(object)).map(({ message }) => `false alarm: ${message}`),
    ...broken.filter((id) => !alarms.some(({ object }) => object === id)).map((id) => `no finding on ${id}`),
    ...problems.filter((message) => !unreadable.some((file) => message.includes(file))),
    ...unreadable.filter((file) => !problems.join().includes(file)).map((file) => `not reported as bad: ${file}`),
  ];
}

export const suite: Suite = {
  name: 'cluster dumps',
  async run(corpus) {
    const reports = await Promise.all(DUMPS.map((dump) => check(corpus, dump)));
    return {
      passed: reports.every((report) => report.length === 1),
      lines: reports.flatMap(([summary, ...faults]) => [summary, ...faults.map((fault) => `  ${fault}`)]),
    };
  },
};
