import { driftOf } from '@/lib/analysis/drift/drift-table';
import type { DriftNotice } from '@/lib/analysis/drift/types';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { kindLabel, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { counted, listed } from '@/lib/k8s/text';
import { baselineOf } from './against';
import type { BaselineInfo } from './baseline';
import { isTopLevel } from './routine';

export type BaselineSummary = Pick<BaselineInfo, 'name' | 'at'> & {
  compared: number;
  /** The code `unreadable` marks objects of the baseline that could not be checked. */
  notices: DriftNotice[];
};

/** What was and was not compared in these namespaces (all, if empty). Undefined without a baseline. */
export function baselineSummary(db: ClusterView, namespaces: readonly string[]): BaselineSummary | undefined {
  const [baseline, { topology }] = [baselineOf(db), db];
  if (baseline === undefined) return undefined;
  const isAsked = (id: ObjectId): boolean =>
    namespaces.length === 0 || namespaces.includes(parseId(id).namespace ?? '');
  const asked = driftOf(db)
    .all()
    .filter(([id]) => isAsked(id));
  const unseen = asked.filter(([, { isUnseen }]) => isUnseen).map(([id]) => id);
  const failed = asked.filter(([, { result }]) => result?.failure !== undefined).map(([id]) => id);
  const otherKey = asked
    .filter(([, { result }]) => result?.shown.some(({ excuse }) => excuse === 'other-key'))
    .map(([id]) => id);
  const unclaimed = (namespaces.length > 0 ? namespaces : [null])
    .flatMap((namespace) => topology.everythingIn(namespace))
    .filter((summary) => isTopLevel(summary, topology))
    .map(({ id }) => id)
    .filter((id) => !baseline.get(id) && !baseline.hadOwner(id) && !baseline.lacks(id));

  const notices: DriftNotice[] = [];
  const tell = (code: DriftNotice['code'], subjects: string[], message: string): unknown =>
    subjects.length > 0 && notices.push({ code, message });
  tell('unreadable', unseen, `Not checked, since they cannot be listed now: ${byKind(unseen)} of the baseline.`);
  tell('unreadable', failed, `${byName(failed)} could not be compared with the baseline.`);
  tell('not-comparable', otherKey, `Not comparable, since the baseline has another digest key: ${byName(otherKey)}.`);
  tell('unseen', unclaimed, `Not compared, since the baseline has no full list of them: ${byKind(unclaimed)}.`);
  // For example, the baseline was saved with `-n staging` and the check asks about prod.
  const compared = new Set(asked.map(([id]) => parseId(id).namespace));
  const missed = namespaces.filter(
    (name) => !compared.has(name) && unclaimed.some((id) => parseId(id).namespace === name),
  );
  tell('unreadable', missed, `Nothing in ${listed(missed)} was compared, since the baseline does not cover it.`);
  if (namespaces.length === 0 && asked.length === 0) {
    tell('unreadable', unclaimed, 'Nothing was compared, since the baseline covers none of these objects.');
  }
  const { name, at } = baseline.info;
  return { name, at, compared: asked.length - unseen.length - failed.length, notices };
}

function byName(ids: readonly ObjectId[]): string {
  return listed(ids.toSorted().map((id) => nameWithKind(id)));
}

function byKind(ids: readonly ObjectId[]): string {
  const kinds = unique(ids.map((id) => kindLabel(parseId(id).kindKey))).sort();
  return `${counted(ids.length, 'object')} (${listed(kinds)})`;
}
