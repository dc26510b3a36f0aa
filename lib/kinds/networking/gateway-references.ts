import type { Field } from '@/lib/k8s/field';
import { kindKey, nameWithKind, parseId, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { LocalFinding, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import { referenced } from '@/lib/kinds/targets';
import { REFERENCE_GRANT } from './keys';

/** Gateway API's `{group, kind, namespace, name}`, where each field has a default and an empty group is the core one. */
export function objectReference(
  reference: Field,
  defaultKind: KindKey,
  namespace: string | null,
  extra?: Partial<NamedTarget>,
): NamedTarget[] {
  const defaults = splitKindKey(defaultKind);
  const group = reference.get('group');
  const kind = kindKey(group.exists ? group.string : defaults.group, reference.get('kind').string ?? defaults.kind);
  return referenced(reference, kind, namespace, extra);
}

export function kindNamedBy(entry: Field): KindKey {
  return kindKey(entry.get('group').string, entry.get('kind').string ?? '');
}

export function grantPermits(grant: Field, holder: Summary, target: ObjectId): boolean {
  const { kindKey: kind, namespace, name } = parseId(target);
  const [from, to] = [grant.itemsAt('spec', 'from'), grant.itemsAt('spec', 'to')];
  return (
    namespace === grant.get('metadata', 'namespace').string &&
    from.some((entry) => kindNamedBy(entry) === holder.kindKey && entry.get('namespace').string === holder.namespace) &&
    to.some((entry) => kindNamedBy(entry) === kind && (entry.get('name').string ?? name) === name)
  );
}

/** A reference to a backend or certificate in another namespace works only if that namespace grants it. */
export function checkGrants(holder: Summary, targets: NamedTarget[], ctx: RuleContext): LocalFinding[] {
  return targets.flatMap(({ id, field }) => {
    const { namespace } = parseId(id);
    if (namespace === null || namespace === holder.namespace || !ctx.covers(REFERENCE_GRANT, namespace)) return [];
    const grants = ctx.list(REFERENCE_GRANT, namespace);
    if (grants.some((grant) => grantPermits(ctx.body(grant.id), holder, id))) return [];
    const reference = `${nameWithKind(holder.id)} names ${nameWithKind(id)} in namespace ${namespace}`;
    const message = `${reference}, where no ReferenceGrant allows it`;
    return [{ rule: 'missing-grant', severity: 'warning' as const, message, field, related: [id] }];
  });
}
