import { titleOf } from '@/lib/analysis/controllers/advice';
import { sourceOf, type DesiredSource } from '@/lib/analysis/controllers/desired-source';
import { isTopLevel } from '@/lib/analysis/drift/baselines/routine';
import { driftOf } from '@/lib/analysis/drift/drift-table';
import { mayBeStray } from '@/lib/analysis/drift/undeclared';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isSystem } from '@/lib/analysis/rbac/kubernetes-own';
import { gitOpsName } from '@/lib/analysis/releases/gitops';
import { groupBy, unique } from '@/lib/k8s/collections';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, NODE } from '@/lib/k8s/kind-keys';
import { compareText, counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { runsPods } from '@/lib/store/family';
import { aside, heading, paragraph, strong, table, type Section, type Text } from './document';
import { kindsAmong, objectCell } from './wording';

/** In the order in which they are shown. The first four keep a declaration that an object can be rebuilt from. */
const STANDINGS = ['gitops', 'helm', 'file', 'applied', 'controller', 'direct', 'unseen', 'kubernetes'] as const;
const DECLARED = STANDINGS.slice(0, 4);
const DEFAULT_NAMESPACE = objectId(NAMESPACE, null, 'default');

type Origin = { standing: (typeof STANDINGS)[number]; title: string; detail: string };
type Sourced = Origin & { id: ObjectId };

/** The objects whose source the report tells. */
export function sourcedObjects({ topology }: ClusterView, namespace: string | null): Summary[] {
  return topology
    .everythingIn(namespace)
    .filter((summary) => isTopLevel(summary, topology) && summary.kindKey !== NODE);
}

export function sourcesSection(
  db: ClusterView,
  namespaces: readonly string[],
  known?: ReadonlyMap<ObjectId, DesiredSource>,
): Section {
  const { topology } = db;
  const objects = (namespaces.length > 0 ? namespaces : [null])
    .flatMap((namespace) => sourcedObjects(db, namespace))
    .map((summary): Sourced => {
      const source = known?.get(summary.id) ?? sourceOf(db, summary.id);
      const isStock = isSystem(db, summary.id) || !mayBeStray(summary) || summary.id === DEFAULT_NAMESPACE;
      const isAnonymous = source.type === 'unseen' || source.type === 'nobody';
      return { id: summary.id, ...(isStock && isAnonymous ? KUBERNETES : originOf(source)) };
    });
  const sources = [...groupBy(objects, ({ title, detail }) => `${title}\n${detail}`).values()].sort(
    (a, b) =>
      STANDINGS.indexOf(a[0].standing) - STANDINGS.indexOf(b[0].standing) ||
      b.length - a.length ||
      compareText(a[0].title, b[0].title),
  );
  const workloads = objects.filter(({ id, standing }) => standing !== 'kubernetes' && runsPods(topology, id));
  const declared = workloads.filter(({ standing }) => DECLARED.includes(standing));
  const undeclared = workloads.filter(({ standing }) => standing === 'direct');
  return {
    title: 'Sources of desired state',
    figures: [
      {
        value: [declared, workloads].map(({ length }) => length.toLocaleString('en-US')).join(' of '),
        label: 'workloads come from a known declaration',
        tone: undeclared.length > 0 ? 'warning' : undefined,
      },
    ],
    blocks: [
      paragraph(
        objects.length === 0
          ? 'No object without an owner could be seen.'
          : `Where to change an object so that the change sticks. This counts the ${counted(objects.length, 'object')} without an owner; the others follow theirs.`,
      ),
      ...table(['Source', 'Namespaces', 'Objects', 'Drifted'], sources, (group) => sourceRow(db, group), {
        noun: 'source',
        rest: (others) => `with ${counted(others.flat().length, 'object')}`,
      }),
      ...(undeclared.length > 0
        ? [
            heading('Workloads that nothing is known to declare'),
            paragraph('If one of these is lost, the cluster holds no manifest to rebuild it from.'),
          ]
        : []),
      ...table(['Workload', 'Made with'], undeclared, ({ id, title }) => [objectCell(id), title], {
        noun: 'workload',
        most: 25,
      }),
    ],
  };
}

function sourceRow(db: ClusterView, group: readonly [Sourced, ...Sourced[]]): Text[] {
  const [{ title, detail }] = group;
  const ids = group.map(({ id }) => id);
  const namespaces = unique(ids.flatMap((id) => parseId(id).namespace ?? [])).sort();
  const drifted = ids.filter((id) => driftOf(db).get(id)?.findings.length).length;
  return [
    [strong(title), ...aside(detail)],
    listed(namespaces) || 'cluster-scoped',
    kindsAmong(ids),
    drifted > 0 ? { style: 'warning', text: drifted.toLocaleString('en-US') } : '–',
  ];
}

const KUBERNETES: Origin = { standing: 'kubernetes', title: 'Kubernetes', detail: 'its own components and defaults' };

function originOf(source: DesiredSource): Origin {
  const title = titleOf(source);
  switch (source.type) {
    case 'gitops': {
      const paths = source.sources.flatMap(({ path, chart }) => path ?? chart ?? []);
      const facts = [gitOpsName(source), ...paths, source.selfHeals ? 'undoes edits' : ''];
      return { standing: 'gitops', title, detail: facts.filter((fact) => fact && fact !== title).join(', ') };
    }
    case 'helm':
      return { standing: 'helm', title, detail: `recorded in ${source.namespace}` };
    case 'file':
      return { standing: 'file', title: source.file, detail: source.commit ? `at ${source.commit}` : 'a manifest' };
    case 'tool':
      if (source.manager === 'kubeadm') return KUBERNETES;
      return source.applied
        ? { standing: 'applied', title, detail: 'from manifests; the cluster does not say where they are kept' }
        : { standing: 'direct', title, detail: 'written directly, with no known declaration' };
    case 'controller':
      return source.isBuiltIn ? KUBERNETES : { standing: 'controller', title, detail: 'a controller or a script' };
    case 'program':
      return { standing: 'controller', title, detail: 'a controller or a script' };
    case 'node':
      return { standing: 'file', title: 'Manifests on Nodes', detail: 'static pods' };
    case 'manifest':
      return { standing: 'file', title, detail: 'they bear no mark of having been applied' };
    case 'unseen':
      return { standing: 'unseen', title, detail: 'no managedFields or mark says who wrote them' };
    case 'nobody':
      return { standing: 'direct', title, detail: 'no writer and no declaration' };
  }
}
