// Infers the workload in which a controller runs, from Lease holders, names, images and RBAC. The API does not record
// it.
import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import { subjectsOf } from '@/lib/analysis/rbac/bindings';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import { objectId, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { DAEMON_SET, DEPLOYMENT, POD, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { workloadNames } from '@/lib/k8s/managers';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import type { Lease } from './index/leases';
import { HINT } from './index/operator-hints';

export type ControllerWorkloads = { workloads: ObjectId[]; evidence?: string; isByRbac?: boolean };
export type CustomKind = { kind: KindKey; plural: string };

const CLAUSES = {
  lease: 'its pod holds the Lease',
  name: 'it has the name of the manager',
  label: 'it is labelled with that name',
  image: 'its image has that name',
  status: 'its ServiceAccount may write the status of the kind',
  right: 'its ServiceAccount may write the kind',
  group: 'it is named after the API group',
};
type Hint = keyof typeof CLAUSES;
const WEIGHTS: Record<Hint, number> = { lease: 8, name: 6, label: 2, image: 2, status: 3, right: 1, group: 2 };
const SUFFIXES = ['', '-operator', '-controller', '-manager', '-controller-manager'];

function named(topology: Topology, name: string): Summary[] {
  const control = controlOf(topology);
  return control.filedUnder(HINT.name(name)).filter((each) => each.name === name);
}

/**
 * Matches by name, so the workload is found after the pod has gone. A Lease may be in another namespace than its
 * holder.
 */
export function holderOf(topology: Topology, { holder, summary }: Lease): ObjectId | undefined {
  const parts = holder?.split('-') ?? [];
  const kinds = [[POD], [STATEFUL_SET, DAEMON_SET], [DEPLOYMENT]];
  const found = kinds.flatMap((allowed, suffixes) =>
    named(topology, parts.slice(0, parts.length - suffixes).join('-')).filter(({ kindKey }) =>
      allowed.includes(kindKey),
    ),
  );
  return (found.find(({ namespace }) => namespace === summary.namespace) ?? (found.length === 1 ? found[0] : undefined))
    ?.id;
}

/** For each ServiceAccount bound to a role that matches one of the hints, the workloads that run as that account. */
export function holdersOf(topology: Topology, hints: readonly string[]): ObjectId[][] {
  const control = controlOf(topology);
  const accounts = hints
    .flatMap((hint) => control.filedUnder(hint))
    .flatMap((role) => topology.referrers(role.id))
    .flatMap(subjectsOf);
  return unique(accounts).map((account) => control.filedUnder(HINT.account(account)).map(({ id }) => id));
}

/** `name` is undefined if the controller has only a default manager name. `leases` are the Leases that it writes. */
export function findWorkloads(
  topology: Topology,
  name: string | undefined,
  kinds: readonly CustomKind[],
  leases: readonly Lease[],
): ControllerWorkloads {
  const hints = new Map<ObjectId, Set<Hint>>();
  const note = (hint: Hint, found: readonly (Summary | ObjectId)[]): void => {
    for (const each of found) getOrCreate(hints, typeof each === 'string' ? each : each.id, () => new Set()).add(hint);
  };
  note(
    'lease',
    leases.flatMap((lease) => holderOf(topology, lease) ?? []),
  );
  for (const each of name === undefined ? [] : workloadNames(name)) {
    const [labelled, images] = [HINT.name(each), HINT.image(each)].map((hint) => controlOf(topology).filedUnder(hint));
    for (const found of labelled ?? []) note(found.name === each ? 'name' : 'label', [found]);
    note('image', images ?? []);
    // A support bundle has the pods of a DaemonSet, and not the DaemonSet.
    const unseen = (images ?? []).map(({ namespace }) => objectId(DAEMON_SET, namespace, each));
    note(
      'name',
      unseen.filter((id) => topology.dependents(id).length > 0),
    );
  }
  for (const { kind, plural } of kinds) {
    const { group } = splitKindKey(kind);
    note('status', holdersOf(topology, [HINT.writes(group, `${plural}/status`)]).flat());
    note('right', holdersOf(topology, [HINT.writes(group, plural), HINT.writes(group, '*')]).flat());
    const brand = group.split('.').at(-2) ?? group;
    note(
      'group',
      SUFFIXES.flatMap((suffix) => named(topology, brand + suffix)),
    );
  }
  return likeliest(hints);
}

function likeliest(hints: ReadonlyMap<ObjectId, ReadonlySet<Hint>>): ControllerWorkloads {
  const scored = [...hints].map(([id, found]) => ({
    id,
    found: [...found],
    score: [...found].reduce((sum, hint) => sum + WEIGHTS[hint], 0),
  }));
  const top = scored.reduce((most, { score }) => Math.max(most, score), 0);
  const best = scored.filter(({ score }) => score === top);
  const found = unique(best.flatMap((each) => each.found));
  // RBAC alone is weak evidence: the right may belong to a CI pipeline, or to several workloads.
  const isRightsOnly = found.every((hint) => hint === 'status' || hint === 'right');
  if (isRightsOnly && (best.length !== 1 || !(found.includes('status') || looksLikeOne(best[0]?.id)))) {
    return { workloads: [] };
  }
  const clauses = found.filter((hint) => hint !== 'right' || !found.includes('status')).map((hint) => CLAUSES[hint]);
  const isByRbac = found.includes('status') || found.includes('right');
  return { workloads: best.map(({ id }) => id).sort(), evidence: listed(clauses, 5), isByRbac };
}

function looksLikeOne(id = ''): boolean {
  return /(operator|controller|manager)[^/]*$/.test(id);
}
