import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { NamedTarget, RuleContext, Summary } from './definition';
import { servingFor } from './networking/istio-hosts';
import { SERVICE_ENTRY, VIRTUAL_SERVICE } from './networking/keys';

/** Whether something else stands in for a target that does not exist, so that its absence is no fault. */
export function hasSubstitute(holder: Summary, { id, alternative }: NamedTarget, ctx: RuleContext): boolean {
  if (alternative !== undefined && ctx.get(alternative)) return true;
  if (holder.kindKey === VIRTUAL_SERVICE && isSuppliedByEntry(holder, id, ctx)) return true;
  return ctx.referrers(id).some((maker) => willMake(maker, id));
}

/** An ExternalSecret in a folder of manifests makes its Secret once applied. In a cluster, an absent Secret is missed. */
function willMake({ applied, references }: Summary, id: ObjectId): boolean {
  return !applied && references.some((each) => each.type === 'defines' && 'id' in each && each.id === id);
}

/** A ServiceEntry may supply a host that is named like a Service, as it does for virtual machines. */
function isSuppliedByEntry(route: Summary, id: ObjectId, ctx: RuleContext): boolean {
  const { kindKey, namespace, name } = parseId(id);
  return (
    kindKey === SERVICE &&
    servingFor(route, SERVICE_ENTRY, `${name}.${namespace ?? ''}.svc.cluster.local`, ctx).length > 0
  );
}
