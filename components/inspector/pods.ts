import { Field } from '@/lib/k8s/field';
import { parseId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { ObjectDetail } from '@/lib/views/object-detail';

/** Whether the object is a pod or has a pod template. */
export function hasPods({ node, object }: ObjectDetail): boolean {
  const spec = new Field(object).get('spec');
  if (parseId(node.id).kindKey === POD) return spec.exists;
  return spec.get('template', 'spec', 'containers').exists || spec.get('jobTemplate').exists;
}
