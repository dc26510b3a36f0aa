import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { gitOpsName, gitOpsStatus } from '@/lib/analysis/releases/gitops';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { parseId, splitKindKey, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, NAMESPACE, SECRET, VOLUME } from '@/lib/k8s/kind-keys';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import type { SourceInfo } from '@/lib/k8s/source-info';
import { listed } from '@/lib/k8s/text';

const MOST_NAMED = 8;
const IMMORTAL_NAMESPACES = ['default', 'kube-system', 'kube-public'];

/** Why the answer may be incomplete. Empty when everything is seen. */
export function caveatsOf({ topology }: ClusterView, source: SourceInfo['type']): string[] {
  const coverage = topology.coverage();
  const unseen = coverage.filter(({ kind, namespace }) => kind !== EVERY_KIND && !topology.covers(kind, namespace));
  const kinds = unique(unseen.map(({ kind }) => splitKindKey(kind).kind)).sort();
  const isListedEverywhere = new Set(coverage.flatMap(({ kind, namespace }) => (namespace === null ? [kind] : [])));
  const namespaces = unique(
    coverage.flatMap(({ kind, namespace }) => (isListedEverywhere.has(kind) ? [] : (namespace ?? []))),
  );
  return [
    source === 'files' &&
      !coverage.some(({ kind }) => kind === EVERY_KIND) &&
      'Files prove nothing absent: the cluster may hold more that depends on this.',
    kinds.length > 0 && `These kinds are not fully seen, and may depend on this too: ${listed(kinds, MOST_NAMED)}.`,
    namespaces.length > 0 &&
      `Some kinds are read only in ${listed(namespaces.sort(), MOST_NAMED)}. Other namespaces may hold more.`,
  ].filter((caveat) => caveat !== false);
}

/** Notes about changing the subject itself. */
export function changeNotes({ topology }: ClusterView, id: ObjectId): string[] {
  const { kindKey } = parseId(id);
  const isImmutable = [CONFIG_MAP, SECRET].includes(kindKey) && new Field(topology.body(id)).get('immutable').isTrue;
  return isImmutable
    ? [
        'It is immutable: its data can change only by deleting it and making it again, and running pods keep the old data.',
      ]
    : [];
}

/** Notes about deleting the subject itself. */
export function deletionNotes({ topology }: ClusterView, id: ObjectId): string[] {
  const subject = topology.get(id);
  if (subject === undefined) return ['A Helm release is deleted with helm uninstall.'];
  const release = gitOpsStatus(id, topology);
  const object = new Field(topology.body(subject.id));
  const controller = subject.owners.find((owner) => owner.controller);
  const isBound = subject.kindKey === VOLUME && object.get('status', 'phase').string === 'Bound';
  // Skip the PV and PVC protection finalizers, which other notes explain in plain words.
  const finalizers = object
    .get('metadata', 'finalizers')
    .strings.filter((name) => !/^kubernetes\.io\/pvc?-protection$/.test(name));
  return [
    subject.kindKey === NAMESPACE &&
      IMMORTAL_NAMESPACES.includes(subject.name) &&
      'The API server refuses to delete this Namespace.',
    controller !== undefined &&
      !subject.facts.dormant &&
      `${splitKindKey(controller.kind).kind} ${controller.name} controls it, and may make another.`,
    release?.selfHeals === true && `${gitOpsName(release)} will create it again, unless it leaves its source too.`,
    isBound && 'It stays terminating for as long as its claim exists.',
    finalizers.length > 0 && `The deletion waits for the finalizer ${listed(finalizers)}.`,
  ].filter((note) => note !== false);
}
