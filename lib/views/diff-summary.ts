// The wording that the page, the text and the Markdown of a comparison share.
import type { DiffReport } from '@/lib/analysis/diff/types';
import { fullName, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { counted, listed } from '@/lib/k8s/text';

export function diffHeadline({ left, right, different, onlyLeft, onlyRight, compared, unchecked }: DiffReport): string {
  const only = (ids: readonly ObjectId[], label: string): string[] =>
    ids.length > 0 ? [`${counted(ids.length, 'object is', 'objects are')} only in ${label}`] : [];
  const parts = [
    ...(different.length > 0 ? [counted(different.length, 'object differs', 'objects differ')] : []),
    ...only(onlyLeft, left.label),
    ...only(onlyRight, right.label),
  ];
  if (parts.length > 0) return `${listed(parts)}.`;
  if (compared === 0) return 'Nothing was compared.';
  const among = counted(compared, 'object');
  return unchecked.length > 0 ? `No difference in the ${among} that could be compared.` : `No difference in ${among}.`;
}

/** Omits the namespace when each side is a single namespace. */
export function diffName({ right }: DiffReport, id: ObjectId): string {
  return right.namespace === undefined ? fullName(id) : nameWithKind(id);
}
