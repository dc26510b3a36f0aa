import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { acceptanceFor } from '@/lib/analysis/incidents/findings';
import { groupBy } from '@/lib/k8s/collections';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD, REPLICA_SET } from '@/lib/k8s/kind-keys';
import { compareStates, countStates, sumCounts, worstOf, type StateCounts } from '@/lib/k8s/state-counts';
import { compareNames, compareText, counted, listed } from '@/lib/k8s/text';
import { CATEGORIES, STATES } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { isOldRevision } from '@/lib/store/family';
import { MOST_PODS_OUT, type Card, type Pod } from './map-view';
import { membersOf, type WorkloadGroup } from './workload-groups';

const MOST_DOTS = 10;
const MOST_APPLICATION_DOTS = 5;
const MOST_PART_NAMES = 5;

function countsOf(db: ClusterView, ids: readonly ObjectId[]): StateCounts {
  return countStates(ids.filter((id) => db.topology.get(id)).map((id) => db.health(id).state));
}

function oldRevisionsOf({ topology }: ClusterView, id: ObjectId): number {
  const revisions = topology.dependents(id, REPLICA_SET);
  const idle = revisions.filter((revision) => isOldRevision(topology, revision)).length;
  // In a workload scaled to zero, the current revision is idle too, but must not count as old.
  return Math.min(idle, revisions.length - 1);
}

export function objectCard(db: ClusterView, id: ObjectId): Card {
  const card = plainCard(db, id);
  const old = oldRevisionsOf(db, id);
  if (old > 0 && card.presence !== 'missing') card.line = `${card.line ?? ''} · ${counted(old, 'old revision')}`;
  return { ...card, ...marksOf(db, [id]), counts: countsOf(db, [id]) };
}

function plainCard(db: ClusterView, id: ObjectId): Omit<Card, 'counts'> {
  const { kind, name, namespace, category, presence, state, reason, summary: line } = db.node(id);
  return {
    key: id,
    shape: 'object',
    id,
    kind,
    name,
    namespace: namespace ?? undefined,
    category,
    presence,
    state,
    line: presence === 'missing' ? 'Does not exist' : line,
    reason,
    opens: { focus: id },
  };
}

/** Sibling pods as one strip of dots, with the first few unhealthy pods listed below it. */
export function podsCard(db: ClusterView, key: string, siblings: readonly Summary[]): Card {
  const pods = podsOf(db, siblings);
  const out = pods.filter(({ state }) => state === 'degraded').slice(0, MOST_PODS_OUT);
  const counts = countStates(pods.map(({ state }) => state));
  return {
    key,
    shape: 'pods',
    kind: 'Pod',
    name: counted(pods.length, 'pod'),
    namespace: siblings[0]?.namespace ?? undefined,
    category: 'workloads',
    presence: 'present',
    state: worstOf(counts),
    counts,
    pods: {
      total: pods.length,
      out,
      dots: worstDots(
        pods.filter((pod) => !out.includes(pod)),
        MOST_DOTS,
      ),
    },
  };
}

/** A top-level workload with what it owns, and with `parts`: the objects that only it uses. */
export function workloadGroupCard(db: ClusterView, application: WorkloadGroup): Card {
  const { root, owned, parts } = application;
  const card = plainCard(db, root);
  const pods = podsOf(
    db,
    owned.filter(({ kindKey }) => kindKey === POD),
  );
  const others = [root, ...owned.filter(({ kindKey }) => kindKey !== POD).map(({ id }) => id), ...parts];
  // A workload's state already covers its pods. A part, or any member of a stateless owner, can make the card's state
  // worse.
  const speaksForOwned = card.state !== 'static' && card.state !== 'unknown';
  const [worse] = (speaksForOwned ? parts : membersOf(application))
    .map((id) => ({ id, ...db.health(id) }))
    .filter(({ state }) => (state === 'degraded' || state === 'progressing') && compareStates(state, card.state) < 0)
    .sort((a, b) => compareStates(a.state, b.state));
  return {
    ...card,
    shape: 'application',
    line: card.presence === 'present' ? db.topology.get(root)?.line : counted(pods.length, 'pod'),
    ...(worse && { state: worse.state, reason: `${worse.reason ?? worse.state} · ${nameWithKind(worse.id)}` }),
    ...marksOf(db, [root, ...parts]),
    counts: sumCounts([countsOf(db, others), countStates(pods.map(({ state }) => state))]),
    pods: { total: pods.length, out: [], dots: worstDots(pods, MOST_APPLICATION_DOTS) },
    parts: partsOf(db, parts),
  };
}

/** Objects that get no cards of their own, counted by kind. */
export function restCard(
  db: ClusterView,
  group: readonly Summary[],
  face: Pick<Card, 'name' | 'category' | 'opens'>,
): Card {
  const ids = group.map(({ id }) => id);
  const counts = countsOf(db, ids);
  const kinds = [...groupBy(group, ({ kind }) => kind)].sort(([, a], [, b]) => b.length - a.length);
  const warned = ids.filter((id) => openFindings(db, id).some(({ severity }) => severity === 'warning')).length;
  return {
    key: `~rest ${face.name}`,
    shape: 'fold',
    kind: '',
    ...face,
    presence: 'present',
    state: worstOf(counts),
    line: listed(
      kinds.map(([kind, members]) => counted(members.length, kind)),
      kinds.length,
    ),
    warning: warned > 0 ? `${counted(warned, 'object')} with a warning` : undefined,
    counts,
  };
}

function podsOf(db: ClusterView, summaries: readonly Summary[]): Pod[] {
  return summaries
    .map(({ id, name }) => {
      const { state, reason } = db.health(id);
      return { id, name, state, reason };
    })
    .sort((a, b) => compareNames(a.name, b.name));
}

/** Dots are ordered by name, so none moves when its state changes. If not all fit, the worst are kept. */
function worstDots(pods: Pod[], most: number): Pod[] {
  const byState = groupBy(pods, ({ state }) => state);
  const shown = new Set(STATES.flatMap((state) => byState.get(state)?.slice(0, most) ?? []).slice(0, most));
  return pods.filter((pod) => shown.has(pod));
}

function openFindings(db: ClusterView, id: ObjectId): Finding[] {
  return db.findingsOf(id).filter((finding) => !acceptanceFor(db, finding.id));
}

function marksOf(db: ClusterView, ids: readonly ObjectId[]): Pick<Card, 'warning' | 'drift'> {
  const findings = ids.flatMap((id) => openFindings(db, id)).filter(({ severity }) => severity !== 'info');
  const drift = findings.filter(({ rule }) => rule === 'drift').length;
  const other = findings.find(({ rule }) => rule !== 'drift' && rule !== 'degraded');
  return { warning: other && withoutName(other.message, ids[0] ?? ''), drift: drift > 0 ? drift : undefined };
}

/** Removes the object's name from a warning, since the card shows it, if the sentence still reads well. */
export function withoutName(message: string, id: ObjectId): string {
  const name = `${nameWithKind(id)} `;
  return message.startsWith(name) ? message.slice(name.length) : message.replace(` of ${name}`, ' ');
}

function partsOf(db: ClusterView, ids: readonly ObjectId[]): Card['parts'] {
  const shown = ids.filter((id) => db.topology.definition(parseId(id).kindKey).role !== 'bookkeeping');
  const nodes = shown.map((id) => db.node(id));
  return [...groupBy(nodes, ({ kind, presence }) => `${kind} ${presence === 'missing'}`).values()]
    .map((group) => ({
      kind: group[0].kind,
      category: group[0].category,
      names: group.slice(0, MOST_PART_NAMES).map(({ name }) => name),
      count: group.length,
      missing: group[0].presence === 'missing',
    }))
    .sort(
      (a, b) =>
        Number(b.missing) - Number(a.missing) ||
        CATEGORIES.indexOf(a.category) - CATEGORIES.indexOf(b.category) ||
        compareText(a.kind, b.kind),
    );
}
