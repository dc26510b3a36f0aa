import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { objectId, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { formatSelector, labelSelector, matches, type Selector } from '@/lib/k8s/selector';
import type { RuleContext, Summary } from './definition';

/** The API server puts this on every Namespace, so it holds even for one that cannot be seen. */
export const NAME_LABEL = 'kubernetes.io/metadata.name';

function namespaceMatches(name: string, selector: Selector, ctx: RuleContext): boolean {
  const labels = ctx.get(objectId(NAMESPACE, null, name))?.labels;
  if (labels === undefined && selector.some(({ key }) => key !== NAME_LABEL)) return false;
  return matches(selector, { ...labels, [NAME_LABEL]: name });
}

export function namespacesMatching(selector: Selector, ctx: RuleContext): Summary[] {
  return ctx.list(NAMESPACE, null).filter(({ name }) => namespaceMatches(name, selector, ctx));
}

/**
 * The objects that match both a selector and a namespace selector. Without a namespace selector, only `home` is
 * searched.
 */
export function selectAcross(
  kind: KindKey,
  selectors: { objects: Field; namespaces: Field },
  home: string | null,
  ctx: RuleContext,
): Summary[] {
  const selector = labelSelector(selectors.objects);
  if (!selectors.namespaces.exists) return ctx.list(kind, home, selector);
  const places = labelSelector(selectors.namespaces);
  if (places.length === 0) return ctx.list(kind, null, selector);
  const spelledOut = places.flatMap(({ key, operator, values }) =>
    key === NAME_LABEL && operator === 'In' ? values : [],
  );
  return unique([...spelledOut, ...ctx.list(NAMESPACE, null).map(({ name }) => name)])
    .filter((name) => namespaceMatches(name, places, ctx))
    .flatMap((name) => ctx.list(kind, name, selector));
}

/** "pods with app=web", or "all pods" for the empty selector. */
export function describeSelection(plural: string, selector: Field): string {
  const text = formatSelector(labelSelector(selector));
  return text ? `${plural} with ${text}` : `all ${plural}`;
}
