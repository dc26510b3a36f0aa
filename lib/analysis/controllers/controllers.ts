import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { isAnonymous, isGitOps } from '@/lib/k8s/managers';
import { compareStates } from '@/lib/k8s/state-counts';
import { compareText } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import { directoryOf } from './directory';
import { fieldsOf } from './fields';
import { PARTS } from './index/cohorts';
import { livenessOf } from './liveness';
import { reachOf } from './reach';
import { roster, type Activity } from './roster';
import {
  CONTROLLER_TYPES,
  type Controller,
  type ControllerDetail,
  type ControllerSummary,
  type ControllerType,
  type KindWritten,
  type Liveness,
} from './types';

const MOST_SHOWN = 5;

/** The controllers active in these namespaces (all, if empty), with their fields and RBAC rights. */
export function controllers(db: ClusterView, namespaces: readonly string[]): Controller[] {
  return listControllers(db, namespaces).map(({ summary, detail }) => ({ ...summary, ...detail() }));
}

/** Like `controllers`, but computes the expensive details on demand. */
export function listControllers(
  db: ClusterView,
  namespaces: readonly string[],
): { summary: ControllerSummary; detail: () => ControllerDetail }[] {
  const all = roster(db, namespaces);
  const busy = new Set(
    all.flatMap(({ profile, writesPerMinute }) => (writesPerMinute ? (profile.process ?? profile) : [])),
  );
  const rank = ({ type }: ControllerSummary): number => CONTROLLER_TYPES.indexOf(type);
  return all
    .map((activity) => ({
      summary: summaryOf(db, activity, busy.has(activity.profile.process ?? activity.profile)),
      detail: () => ({ fields: fieldsOf(db, activity), reach: reachOf(db, activity) }),
    }))
    .sort(
      ({ summary: a }, { summary: b }) => rank(a) - rank(b) || compareText(a.name, b.name) || compareText(a.key, b.key),
    );
}

function summaryOf(db: ClusterView, activity: Activity, hasWritten: boolean): ControllerSummary {
  const { profile, cohorts, diverging, loops, foundBy, writesPerMinute } = activity;
  const { definitions } = directoryOf(db.topology);
  const node = (id: ObjectId): Node => db.node(id);
  const writes = kindsWritten(activity);
  const type = typeOf(activity);
  const worstFirst = diverging.toSorted((a, b) => compareStates(db.health(a).state, db.health(b).state));
  return {
    key: profile.key,
    name: profile.name,
    type,
    managers: unique(cohorts.flatMap(({ shares }) => shares.flatMap(({ manager }) => manager ?? []))).sort(),
    foundBy: [...foundBy].sort(),
    workloads: profile.workloads.slice(0, MOST_SHOWN).map(node),
    workloadEvidence: profile.evidence,
    process: profile.process,
    identity: profile.identity === undefined ? undefined : node(profile.identity),
    leases: profile.leases.slice(0, MOST_SHOWN).map(node),
    definitions: profile.kinds.flatMap((kind) => definitions.get(kind) ?? []).map(node),
    liveness: withWrites(livenessOf(db, profile), hasWritten && type !== 'writer', profile.process),
    writes,
    objects: writes.reduce((sum, { objects }) => sum + objects, 0),
    diverging: { total: diverging.length, worst: worstFirst.slice(0, MOST_SHOWN).map(node) },
    writesPerMinute: writesPerMinute === undefined ? undefined : Math.ceil(writesPerMinute * 10) / 10,
    loops: loops.map(({ object, rule, message }) => ({ object: node(object), rule, message })),
  };
}

/** A managed control plane may expose neither pods nor Leases, but recent writes prove that it is running. */
function withWrites(liveness: Liveness, hasWritten: boolean, process = 'it'): Liveness {
  const isBlind = liveness.state === 'unknown' && liveness.witness === undefined;
  return isBlind && hasWritten
    ? { state: 'alive', evidence: `${process} has written in the last 5 minutes` }
    : liveness;
}

function typeOf({ profile, cohorts, foundBy, loops }: Activity): ControllerType {
  if (profile.process !== undefined) return 'built-in';
  if (isGitOps(profile.name)) return 'gitops';
  if (isAnonymous(profile.name) && profile.workloads.length === 0) return 'writer';
  const reconciles =
    [profile.kinds, profile.workloads, profile.leases, loops].some(({ length }) => length > 0) ||
    foundBy.has('events') ||
    cohorts.some(({ cohort, shares }) =>
      shares.some(
        ({ part }) => part === 'status' || part === 'finalizers' || (part === 'spec' && cohort.pattern.owner),
      ),
    );
  return reconciles ? 'operator' : 'writer';
}

function kindsWritten({ cohorts }: Activity): KindWritten[] {
  return [...groupBy(cohorts, ({ cohort }) => cohort.pattern.kind)]
    .map(([kind, ofKind]): KindWritten => {
      const shares = ofKind.flatMap((each) => each.shares);
      return {
        kind,
        objects: ofKind.reduce((sum, { cohort }) => sum + cohort.count, 0),
        parts: PARTS.filter((part) => shares.some((share) => share.part === part)),
        inferred: shares.every(({ inferred }) => inferred) || undefined,
      };
    })
    .sort((a, b) => b.objects - a.objects || compareText(a.kind, b.kind));
}
