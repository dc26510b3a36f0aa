import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import type { KindDefinition, Relationship } from '@/lib/kinds/definition';

/** From a release to its members, which `lib/analysis/releases` works out by the tool's own rules. */
export function deploys(declaredBy: string): Relationship {
  return { type: 'deploys', to: [], declaredBy, computed: 'members' };
}

export const helmRelease: KindDefinition = {
  key: HELM_RELEASE,
  category: 'configuration',
  namespaced: true,
  implied: true,
  relationships: [deploys('the manifest in its record, or without one the `meta.helm.sh` annotations')],
};
