import type { Field } from '@/lib/k8s/field';
import { counted } from '@/lib/k8s/text';
import { readyLine } from '@/lib/kinds/card-text';
import { awaitingController, countGap, staleStatus } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import type { Health } from '@/lib/kinds/health';
import { SPEC_TEMPLATE } from './template/template';

export const ROLLING_OUT = 'Rolling out';

/** The status counts that should each equal the wanted number of pods. A kind leaves out those it does not keep. */
type Counts = {
  specField: string;
  wanted: number;
  total: Field;
  ready: Field;
  available?: Field;
  /** A strategy may update only some of the pods. */
  updated?: { field: Field; wanted: number };
};

/** What the kinds with `spec.replicas` and `spec.template` share. */
export const REPLICATED: Omit<KindDefinition, 'key'> = {
  category: 'workloads',
  namespaced: true,
  role: 'workload',
  describe: describeReplicas,
  facts: replicaFacts,
  details: ({ id }, ctx) => SPEC_TEMPLATE.sections(ctx.body(id)),
};

function wantedReplicas(object: Field): number {
  return object.get('spec', 'replicas').number ?? 1;
}

/** The API leaves out a count that is zero. */
export function statusCount(object: Field, key: string): number {
  return object.get('status', key).number ?? 0;
}

export function replicaCounts(object: Field): Counts {
  const status = object.get('status');
  return {
    specField: 'spec.replicas',
    wanted: wantedReplicas(object),
    total: status.get('replicas'),
    ready: status.get('readyReplicas'),
    available: status.get('availableReplicas'),
  };
}

/** Whether a controller has written the status. The API server alone writes only zeros. */
export function isObserved(object: Field): boolean {
  const status = object.get('status');
  return status.keys.some((key) => Boolean(status.get(key).value));
}

/** The health of a workload whose controller has not caught up with its spec. */
export function unobserved(object: Field): Health | undefined {
  return isObserved(object) ? staleStatus(object) : awaitingController(object);
}

export function healthOfCounts({ specField, wanted, total, ready, available, updated }: Counts): Health {
  const count = (field: Field | undefined): number => field?.number ?? 0;
  const isUpdating = updated !== undefined && count(updated.field) < updated.wanted;
  const gaps = [
    ...countGap(specField, wanted, total),
    ...(isUpdating ? countGap(specField, updated.wanted, updated.field) : []),
    ...countGap(specField, wanted, ready),
    ...(available && count(available) !== count(ready) ? countGap(specField, wanted, available) : []),
  ];
  if (gaps.length === 0) return { state: 'converged' };

  const progressing = (reason: string): Health => ({ state: 'progressing', reason, gaps });
  const outdated = updated === undefined ? 0 : count(total) - count(updated.field);
  if (isUpdating && outdated > 0)
    return progressing(`${ROLLING_OUT}: ${count(updated.field)} of ${updated.wanted} updated`);
  if (outdated > 0 && updated?.wanted === wanted && wanted > 0)
    return progressing(`${ROLLING_OUT}: ${counted(outdated, 'old pod')} left`);
  if (count(total) > wanted) return progressing(`Scaling down from ${count(total)} to ${wanted}`);
  const [word, have] = count(ready) < wanted ? ['ready', count(ready)] : ['available', count(available ?? total)];
  return progressing(`${wanted - have} of ${counted(wanted, 'pod')} ${wanted - have === 1 ? 'is' : 'are'} not ${word}`);
}

export function describeReplicas(object: Field): string {
  const wanted = wantedReplicas(object);
  const ready = statusCount(object, 'readyReplicas');
  if (wanted === 0 && ready === 0) return 'Scaled to zero';
  return isObserved(object) ? readyLine(ready, wanted) : counted(wanted, 'replica');
}

export function replicaFacts(object: Field): Facts {
  const wanted = wantedReplicas(object);
  const facts = SPEC_TEMPLATE.facts(object);
  if (wanted === 0) facts.wantsNoPods = true;
  if (statusCount(object, 'replicas') < wanted) facts.lacksPods = true;
  return facts;
}
