import { namesOf } from '@/lib/analysis/audit/names';
import { unique } from '@/lib/k8s/collections';
import { nameWithKind } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';

/** The sentence for one object's drift. A single finding keeps its own message, which shows both values. */
export function driftSentence(drifts: readonly [Finding, ...Finding[]]): string {
  const [first] = drifts;
  const fields = drifts.flatMap(({ field }) => field ?? []);
  if (fields.length < 2) return first.message;
  const managers = unique(drifts.flatMap((drift) => drift.managers ?? [])).sort();
  // Only certain attributions are named here. A doubtful one is explained on its own field.
  const names = drifts.flatMap(({ audit }) => (audit?.users.length === 1 && !audit.orEarlier ? namesOf(audit) : []));
  const drifted = `${nameWithKind(first.object)} has drifted in ${listed(fields)}`;
  if (names.length === drifts.length) return `${drifted}, changed by ${listed(unique(names).sort())}`;
  const isAllBlamed = drifts.every((drift) => drift.managers?.length);
  const blame = managers.length === 0 ? '' : `, ${isAllBlamed ? '' : 'partly '}changed by ${listed(managers)}`;
  return drifted + blame;
}
