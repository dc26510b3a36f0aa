import { titleOf } from '@/lib/analysis/controllers/advice';
import { sourceOf, type DesiredSource } from '@/lib/analysis/controllers/desired-source';
import { isTopLevel } from '@/lib/analysis/drift/baselines/routine';
import { driftOf } from '@/lib/analysis/drift/drift-table';
import { mayBeStray } from '@/lib/analysis/drift/undeclared';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isSystem } from '@/lib/analysis/rbac/kubernetes-own';
import { gitOpsName } from '@/lib/analysis/releases/gitops';
import { getOrCreate } from '@/lib/k8s/collections';
import { objectId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, NODE } from '@/lib/k8s/kind-keys';
import { compareText, counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { runsPods } from '@/lib/store/family';
import { aside, heading, paragraph, strong, table, type Section, type Text } from './document';
import { kindCounts, objectCell } from './wording';

/** In the order in which they are shown. The first four keep a declaration that an object can be rebuilt from. */
const STANDINGS = ['gitops', 'helm', 'file', 'applied', 'controller', 'direct', 'unseen', 'kubernetes'] as const;
const DECLARED = STANDINGS.slice(0, 4);
const DEFAULT_NAMESPACE = objectId(NAMESPACE, null, 'default');

type Origin = { standing: (typeof STANDINGS)[number]; title: string; detail: string };
/** The objects that have one origin. */
type Source = Origin & { size: number; drifted: number; namespaces: Set<string>; kinds: Map<string, number> };

/** Counts objects by their source of desired state, one at a time, since finding each source is costly. */
export class SourceTally {
  readonly sources = new Map<string, Source>();
  readonly workloads: (Origin & { id: ObjectId })[] = [];

  add(db: ClusterView, summary: Summary): void {
    const { id, kind, namespace } = summary;
    const found = sourceOf(db, id);
    const isStock = isSystem(db, id) || !mayBeStray(summary) || id === DEFAULT_NAMESPACE;
    const origin = isStock && (found.type === 'unseen' || found.type === 'nobody') ? KUBERNETES : originOf(found);
    const create = (): Source => ({ ...origin, size: 0, drifted: 0, namespaces: new Set(), kinds: new Map() });
    const source = getOrCreate(this.sources, `${origin.title}\n${origin.detail}`, create);
    source.size++;
    if (driftOf(db).get(id)?.findings.length) source.drifted++;
    if (namespace !== null) source.namespaces.add(namespace);
    source.kinds.set(kind, (source.kinds.get(kind) ?? 0) + 1);
    if (origin.standing !== 'kubernetes' && runsPods(db.topology, id)) this.workloads.push({ ...origin, id });
  }
}

/** The objects whose source of desired state is reported. */
export function sourcedObjects({ topology }: ClusterView, namespace: string): Summary[] {
  return topology
    .everythingIn(namespace)
    .filter((summary) => isTopLevel(summary, topology) && summary.kindKey !== NODE);
}

export function sourcesSection(tally: SourceTally): Section {
  const sources = [...tally.sources.values()].sort(
    (a, b) =>
      STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing) ||
      b.size - a.size ||
      compareText(a.title, b.title) ||
      compareText(a.detail, b.detail),
  );
  const { workloads } = tally;
  const declared = workloads.filter(({ standing }) => DECLARED.includes(standing));
  const undeclared = workloads.filter(({ standing }) => standing === 'direct').sort((a, b) => compareText(a.id, b.id));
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
        sources.length === 0
          ? 'No object without an owner could be seen.'
          : `Where to change an object so that the change sticks. This counts the ${counted(sizeOf(sources), 'object')} without an owner; the others follow theirs.`,
      ),
      ...table(['Source', 'Namespaces', 'Objects', 'Drifted'], sources, sourceRow, {
        noun: 'source',
        rest: (others) => `with ${counted(sizeOf(others), 'object')}`,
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

function sizeOf(sources: readonly Source[]): number {
  return sources.reduce((sum, { size }) => sum + size, 0);
}

function sourceRow({ title, detail, namespaces, kinds, drifted }: Source): Text[] {
  return [
    [strong(title), ...aside(detail)],
    listed([...namespaces].sort()) || 'cluster-scoped',
    kindCounts([...kinds]),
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
