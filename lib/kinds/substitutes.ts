import type { NamedTarget, RuleContext, Summary } from './definition';

/** Whether something else stands in for a target that does not exist, so that its absence is no fault. */
export function hasSubstitute({ id, alternative }: NamedTarget, ctx: RuleContext): boolean {
  if (alternative !== undefined && ctx.get(alternative)) return true;
  return ctx.referrers(id).some((maker) => willMake(maker, id));
}

/** An ExternalSecret in a folder of manifests makes its Secret once applied. In a cluster, an absent Secret is missed. */
function willMake({ applied, references }: Summary, id: NamedTarget['id']): boolean {
  return !applied && references.some((each) => each.type === 'defines' && 'id' in each && each.id === id);
}
