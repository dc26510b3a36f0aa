import type { Coverage } from '@/lib/k8s/source-event';
import { CoverageTable } from '@/lib/store/coverage-table';

/** Whether a complete list was received and has not been discarded since. */
export function hasList(coverage: Coverage | undefined): boolean {
  return coverage?.status === 'synced' || coverage?.status === 'stale';
}

/** Whether one source watches all that another does, and some kind in more namespaces. */
export function watchesMore(ours: readonly Coverage[], theirs: readonly Coverage[]): boolean {
  return goesBeyond(ours, theirs) && !goesBeyond(theirs, ours);
}

/** Ignores kinds that the other source has not discovered or listed yet, since it soon will. */
function goesBeyond(entries: readonly Coverage[], others: readonly Coverage[]): boolean {
  const table = new CoverageTable();
  for (const coverage of others) table.set(coverage);
  const known = new Set(others.map(({ kind }) => kind));
  return entries.filter(hasList).some(({ kind, namespace }) => {
    const status = table.lookup(kind, namespace)?.status;
    return status === 'forbidden' || (status === undefined && known.has(kind));
  });
}
