import type { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { equalitySelector } from '@/lib/k8s/selector';
import type { NamedTarget, RuleContext, SelectedTarget, Summary } from './definition';

/** The target that a name field points at, or none when the field is unset. */
export function named(
  name: Field,
  kind: KindKey,
  namespace: string | null,
  extra: Partial<NamedTarget> = {},
): NamedTarget[] {
  return name.string === undefined ? [] : [{ id: objectId(kind, namespace, name.string), field: name.path, ...extra }];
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

/** The pods that name an object and have not finished. */
export function podsUsing(id: ObjectId, ctx: Pick<RuleContext, 'referrers'>): Summary[] {
  return ctx.referrers(id).filter(({ kindKey, facts }) => kindKey === POD && !facts.dormant);
}

/** The pods that a Service selects. */
export function selectorOf(service: Summary): SelectedTarget | undefined {
  return service.references.find((reference) => 'selector' in reference);
}
