import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { Lookups, NamedTarget, RuleContext, Summary } from './definition';
import { servingFor } from './networking/istio-hosts';
import { DESTINATION_RULE, SERVICE_ENTRY, VIRTUAL_SERVICE } from './networking/keys';

const NAME_HOSTS = [VIRTUAL_SERVICE, DESTINATION_RULE];

/** Whether another object replaces or will create a missing target, so that its absence is not a fault. */
export function hasSubstitute(holder: Summary, target: NamedTarget, ctx: RuleContext): boolean {
  return isReplaced(holder, target, ctx) || ctx.referrers(target.id).some((maker) => willMake(maker, target.id));
}

/** Whether the target is absent and its name resolves to another object that exists. The target then gets no edge. */
export function isReplaced(holder: Summary, { id, alternative }: NamedTarget, ctx: Lookups): boolean {
  if (alternative !== undefined) return !ctx.get(id) && ctx.get(alternative) !== undefined;
  return NAME_HOSTS.includes(holder.kindKey) && !ctx.get(id) && isSuppliedByEntry(holder, id, ctx);
}

/** An unapplied ExternalSecret will create its Secret. In a live cluster, the absent Secret is reported as missing. */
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
