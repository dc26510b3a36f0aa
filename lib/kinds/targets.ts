import type { EdgeType } from '@/lib/k8s/edge-types';
import type { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { equalitySelector } from '@/lib/k8s/selector';
import type { NamedTarget, Relationship, RuleContext, SelectedTarget, Summary } from './definition';

/** The target that a name field points at, or none when the field is unset. */
export function named(
  name: Field,
  kind: KindKey,
  namespace: string | null,
  extra: Partial<NamedTarget> = {},
): NamedTarget[] {
  return name.string === undefined ? [] : [{ id: objectId(kind, namespace, name.string), field: name.path, ...extra }];
}

/** What one name field declares, such as `spec.serviceName`, where the target is in the object's own namespace. */
export function localName(type: EdgeType, kind: KindKey, path: string, extra?: Partial<NamedTarget>): Relationship {
  const keys = path.split('.');
  return {
    type,
    to: [kind],
    declaredBy: `\`${path}\``,
    declared: (object, { namespace }) => named(object.get(...keys), kind, namespace, extra),
  };
}

/** As `localName`, for a cluster-scoped target. */
export function clusterName(type: EdgeType, kind: KindKey, path: string, extra?: Partial<NamedTarget>): Relationship {
  const keys = path.split('.');
  return {
    type,
    to: [kind],
    declaredBy: `\`${path}\``,
    declared: (object) => named(object.get(...keys), kind, null, extra),
  };
}

/** The target of `{name, namespace}`, which is in `home` unless it says otherwise. */
export function referenced(
  reference: Field,
  kind: KindKey,
  home: string | null,
  extra?: Partial<NamedTarget>,
): NamedTarget[] {
  return named(reference.get('name'), kind, reference.get('namespace').string ?? home, extra);
}

/** The target that a plain map of labels selects, or none when the map is empty. */
export function byLabels(
  labels: Field,
  kind: KindKey,
  namespace: string | null,
  extra?: Partial<SelectedTarget>,
): SelectedTarget[] {
  const selector = equalitySelector(labels.stringMap);
  return selector.length > 0 ? [{ kind, namespace, selector, field: labels.path, ...extra }] : [];
}

/** The objects of one kind that a summary names, present or not. */
export function namedIds({ references }: Summary, kind: KindKey): ObjectId[] {
  return references.flatMap((reference) => ('id' in reference && isOfKind(reference.id, kind) ? [reference.id] : []));
}

/** A pod that has not finished. It may still be pending. */
export function isRunningPod({ kindKey, facts }: Summary): boolean {
  return kindKey === POD && !facts.dormant;
}

/** The pods that name an object and have not finished. */
export function podsUsing(id: ObjectId, ctx: Pick<RuleContext, 'referrers'>): Summary[] {
  return ctx.referrers(id).filter(isRunningPod);
}

/** The object's pod selector, such as a Service's. */
export function selectorOf(service: Summary): SelectedTarget | undefined {
  return service.references.find((reference) => 'selector' in reference);
}
