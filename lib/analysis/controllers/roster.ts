import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate, unique } from '@/lib/k8s/collections';
import { isIn, parseId, type ObjectId } from '@/lib/k8s/identity';
import { LEASE } from '@/lib/k8s/kind-keys';
import type { Finding } from '@/lib/k8s/wire';
import { directoryOf } from './directory';
import type { Pattern, SeenCohort } from './index/visible-control';
import type { Profile } from './profile';
import { sharesIn, type Share } from './shares';
import type { Evidence } from './types';

/** What one controller has been doing. */
export type Activity = {
  profile: Profile;
  foundBy: Set<Evidence>;
  cohorts: { cohort: SeenCohort; shares: Share[] }[];
  diverging: ObjectId[];
  loops: Finding[];
  writesPerMinute?: number;
};

/** The controllers active in these namespaces (all, if empty). Uses cohort counts, and never reads a healthy object. */
export function roster(db: ClusterView, namespaces: readonly string[]): Activity[] {
  const { topology } = db;
  const control = controlOf(topology);
  const directory = directoryOf(topology);
  const all = new Map<Profile, Activity>();
  const note = (profile: Profile, evidence: Evidence): Activity => {
    const create = (): Activity => ({ profile, foundBy: new Set(), cohorts: [], diverging: [], loops: [] });
    const activity = getOrCreate(all, profile, create);
    activity.foundBy.add(evidence);
    return activity;
  };
  const isHere = (id: ObjectId): boolean => namespaces.length === 0 || namespaces.some((each) => isIn(id, each));
  const runsHere = ({ workloads }: Profile): boolean => namespaces.length === 0 || workloads.some(isHere);

  const byPattern = new Map<Pattern, Share[]>();
  for (const cohort of control.cohorts(namespaces, ({ kind }) => kind !== LEASE)) {
    const shares = sharesIn(topology, cohort.pattern);
    byPattern.set(cohort.pattern, shares);
    for (const profile of unique(shares.map((share) => share.profile))) {
      const own = shares.filter((share) => share.profile === profile);
      note(profile, evidenceOf(profile, own)).cohorts.push({ cohort, shares: own });
    }
  }
  for (const { profile, isSure } of [...directory.operators.values()].flat()) {
    if (!all.has(profile) && runsHere(profile)) note(profile, isSure ? 'managers' : inferredBy(profile));
  }
  for (const evidence of ['leases', 'rbac', 'pods'] as const) {
    for (const profile of directory.known[evidence]) if (all.has(profile) || runsHere(profile)) note(profile, evidence);
  }
  for (const { reporter, kind } of control.reports(namespaces)) {
    const profile = directory.reporting(reporter, kind);
    if (profile) note(profile, 'events');
  }

  const rates = control.rates(namespaces, db.now);
  if (rates) for (const activity of all.values()) activity.writesPerMinute = 0;
  for (const rate of rates ?? []) {
    const profile = directory.behind(rate.claim, rate)?.profile;
    const activity = profile && note(profile, 'managers');
    if (activity) activity.writesPerMinute = (activity.writesPerMinute ?? 0) + rate.perMinute;
  }

  for (const id of db.notable().filter(isHere)) {
    const summary = topology.get(id);
    const pattern = summary && control.patternOf(summary);
    const shares = (pattern && byPattern.get(pattern)) ?? [];
    const { state, gaps = [] } = db.health(id);
    const reporters = unique(shares.flatMap(({ profile, part }) => (part === 'status' ? profile : [])));
    if (state === 'degraded' || state === 'progressing' || gaps.length > 0) {
      for (const profile of reporters) all.get(profile)?.diverging.push(id);
    }
    for (const finding of db.findingsOf(id)) {
      if (finding.loop === undefined) continue;
      const named = finding.loop.steps.flatMap(({ manager, subresource }) => {
        const part = subresource === 'scale' ? 'scale' : finding.field?.startsWith('status') ? 'status' : 'spec';
        if (manager === undefined) return [];
        return directory.behind({ manager, part }, pattern ?? { kind: parseId(id).kindKey })?.profile ?? [];
      });
      for (const profile of named.length > 0 ? unique(named) : reporters) note(profile, 'managers').loops.push(finding);
    }
  }
  return [...all.values()];
}

function evidenceOf(profile: Profile, shares: readonly Share[]): Evidence {
  if (shares.some(({ manager }) => manager !== undefined)) return 'managers';
  return shares.some(({ part }) => part === 'spec') ? 'owners' : inferredBy(profile);
}

function inferredBy({ isByRbac }: Profile): Evidence {
  return isByRbac ? 'rbac' : 'kind';
}
