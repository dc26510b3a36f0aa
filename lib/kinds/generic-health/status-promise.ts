// An object with no status is either waiting for a controller or of a kind that never gets one. Its CRD tells which.
import type { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { CRD } from '@/lib/k8s/kind-keys';
import { pluralOf } from '@/lib/k8s/text';
import { UNOBSERVED } from '@/lib/kinds/conditions';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';

export const NO_STATUS = 'No status';

/** Groups whose CRDs define a status that is written only on request, or only on errors. */
const SILENT_GROUPS = /(^|\.)(istio\.io|cilium\.io|monitoring\.coreos\.com|linkerd\.io)$/;

export function promisesStatus(crd: Field): boolean {
  const spec = crd.get('spec');
  if (SILENT_GROUPS.test(spec.get('group').string ?? '')) return false;
  const versions = spec.itemsAt('versions');
  const version = versions.find((each) => each.get('storage').isTrue) ?? spec;
  if (![version, spec].some((holder) => holder.get('subresources', 'status').exists)) return false;
  // Scaffolding tools give every CRD a status schema. It has no properties if the controller does not use it.
  const schema = version.get('schema', 'openAPIV3Schema', 'properties', 'status');
  return (
    !schema.exists ||
    schema.get('properties').keys.length > 0 ||
    schema.get('x-kubernetes-preserve-unknown-fields').isTrue
  );
}

export function definitionOf({ kind, group, kindKey }: Summary, ctx: RuleContext): Summary | undefined {
  const defines = ({ references }: Summary): boolean =>
    references.some((each) => 'kind' in each && each.kind === kindKey);
  return ctx.get(objectId(CRD, null, `${pluralOf(kind.toLowerCase())}.${group}`)) ?? ctx.list(CRD, null).find(defines);
}

export function healthWithoutStatus(subject: Summary, ctx: RuleContext): Health | undefined {
  if (subject.health.reason !== NO_STATUS) return undefined;
  const crd = definitionOf(subject, ctx);
  if (crd === undefined) return ctx.body(subject.id).get('spec').exists ? undefined : { state: 'static' };
  return crd.facts.promisesStatus
    ? { state: 'progressing', reason: UNOBSERVED, since: subject.createdAt }
    : { state: 'static' };
}
