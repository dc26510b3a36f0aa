import type { KindKey } from '@/lib/k8s/identity';
import type { Category } from '@/lib/k8s/vocabulary';
import { categoryOfWords } from '@/lib/kinds/custom-category';
import { crdOf } from './kind-names';
import type { Topology } from './topology';

/** A CRD may arrive before or after its custom resources, so the category is looked up on each read. */
export function categoryOf(key: KindKey, topology: Topology): Category {
  const { category, uncategorized } = topology.definition(key);
  if (!uncategorized) return category;
  const facts = crdOf(topology, key)?.facts;
  const stated = categoryOfWords(facts?.categories ?? topology.resourceOf(key)?.categories ?? []);
  return stated ?? (facts?.definesWorkload ? 'workloads' : category);
}
