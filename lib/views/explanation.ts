import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents, suspectsOf } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { whyNoSuspect } from '@/lib/analysis/incidents/suspects/suspects';
import { releaseAbove } from '@/lib/analysis/releases/membership';
import type { ObjectId } from '@/lib/k8s/identity';
import type { State } from '@/lib/k8s/vocabulary';
import type { Finding, Suspect } from '@/lib/k8s/wire';
import { release, type Release } from './releases/releases';

type Cause = Pick<Incident, 'id' | 'severity' | 'sentence' | 'culprit' | 'chain' | 'affected' | 'since'>;

/** What `driftmap explain` tells of one object. */
export type Explanation = {
  object: ObjectId;
  state: State;
  reason?: string;
  /** When the state began (RFC 3339). */
  since?: string;
  /** The worst incident that the object is part of. */
  cause?: Cause;
  /** The suspects of `cause`, likeliest first. */
  suspects: Suspect[];
  /** A sentence, set when `cause` has no suspect. */
  noSuspect?: string;
  /** The object's other incidents, except drift. */
  otherCauses: (Cause & { suspects: Suspect[] })[];
  drift: Finding[];
  /** The release that deploys the object or one of its owners. */
  release?: Release;
};

export function explanation(db: ClusterView, id: ObjectId): Explanation {
  const { state, reason, since } = db.node(id);
  const [worst, ...others] = incidents(db).filter(
    ({ chain, affected, findings }) =>
      findings[0]?.rule !== 'drift' && [...chain, ...affected, ...findings.map(({ object }) => object)].includes(id),
  );
  const suspects = worst && suspectsOf(db, worst.id);
  const above = releaseAbove(db.topology, id);
  return {
    object: id,
    state,
    reason,
    since,
    cause: worst && causeOf(worst),
    suspects: suspects ?? [],
    noSuspect: worst && suspects?.length === 0 ? whyNoSuspect(db, worst) : undefined,
    otherCauses: others.map((each) => ({ ...causeOf(each), suspects: suspectsOf(db, each.id) ?? [] })),
    drift: db.findingsOf(id).filter(({ rule }) => rule === 'drift'),
    release: above === undefined ? undefined : release(db, above),
  };
}

function causeOf({ id, severity, sentence, culprit, chain, affected, since }: Incident): Cause {
  return { id, severity, sentence, culprit, chain, affected, since };
}
