import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { Lookups, NamedTarget, RuleContext, Summary } from './definition';
import { servingFor } from './networking/istio-hosts';
import { DESTINATION_RULE, SERVICE_ENTRY, VIRTUAL_SERVICE } from './networking/keys';

const NAME_HOSTS = [VIRTUAL_SERVICE, DESTINATION_RULE];

/** Whether something stands in for a target that does not exist, or will make it, so that its absence is no fault. */
export function hasSubstitute(holder: Summary, target: NamedTarget, ctx: RuleContext): boolean {
  return isReplaced(holder, target, ctx) || ctx.referrers(target.id).some((maker) => willMake(maker, target.id));
}

/** Whether the name means another object, which exists while the target does not. There is then no edge to the target. */
export function isReplaced(holder: Summary, { id, alternative }: NamedTarget, ctx: Lookups): boolean {
  if (alternative !== undefined) return !ctx.get(id) && ctx.get(alternative) !== undefined;
  return NAME_HOSTS.includes(holder.kindKey) && !ctx.get(id) && isSuppliedByEntry(holder, id, ctx);
}

/** An ExternalSecret in a folder of manifests makes its Secret once applied. In a cluster, an absent Secret is missed. */
function willMake({ applied, references }: Summary, id: ObjectId): boolean {
  return !applied && references.some((each) => each.type === 'defines' && 'id' in each && each.id === id);
}

/** A ServiceEntry may supply a host that is named like a Service, as it does for virtual machines. */
function isSuppliedByEntry(route: Summary, id: ObjectId, ctx: Lookups): boolean {
  const { kindKey, namespace, name } = parseId(id);
  return (
    kindKey === SERVICE &&
    servingFor(route, SERVICE_ENTRY, `${name}.${namespace ?? ''}.svc.cluster.local`, ctx).length > 0
  );
}
