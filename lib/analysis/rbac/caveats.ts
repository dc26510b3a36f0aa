import { kindLabel, nameWithKind } from '@/lib/k8s/identity';
import { listed, pluralOf } from '@/lib/k8s/text';
import type { Unseen } from './bindings';

/** A caveat that applies to every answer. */
export const OTHER_AUTHORIZERS =
  'This is RBAC alone. Other authorizers (Node, webhook, a cloud’s IAM) may grant more, and the group system:masters may do anything.';

/** Why an answer may be incomplete, or undefined if everything that it needed was seen. */
export function incompleteness({ kinds, roles }: Unseen): string | undefined {
  const reasons = [
    ...(kinds.length > 0 ? [`not all ${listed(kinds.map((kind) => pluralOf(kindLabel(kind))))} can be seen`] : []),
    ...(roles.length > 0
      ? [`${listed(roles.map(nameWithKind))} ${roles.length === 1 ? 'is' : 'are'} bound but cannot be seen`]
      : []),
  ];
  return reasons.length > 0 ? `This answer may be incomplete: ${reasons.join(', and ')}.` : undefined;
}
