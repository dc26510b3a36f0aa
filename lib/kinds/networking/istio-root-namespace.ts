import { CONFIG_MAP } from '@/lib/k8s/kind-keys';
import type { RuleContext } from '@/lib/kinds/definition';

const DEFAULT_ROOT = 'istio-system';
const SETTING = /^rootNamespace: *["']?([a-z\d-]+)/m;

/** What the mesh configurations in a namespace give as the root. Each revision has one, in `istio` or `istio-REVISION`. */
function rootsSetIn(namespace: string, ctx: RuleContext): string[] {
  return ctx
    .list(CONFIG_MAP, namespace)
    .filter(({ name, facts }) => /^istio(-|$)/.test(name) && facts.keys?.includes('mesh'))
    .map(({ id }) => SETTING.exec(ctx.body(id).get('data', 'mesh').string ?? '')?.[1] ?? DEFAULT_ROOT);
}

/** Whether Istio applies the policies of this namespace to the whole mesh. */
export function isRootNamespace(namespace: string, ctx: RuleContext): boolean {
  const roots = [DEFAULT_ROOT, namespace].flatMap((place) => rootsSetIn(place, ctx));
  return roots.length > 0 ? roots.includes(namespace) : namespace === DEFAULT_ROOT;
}
