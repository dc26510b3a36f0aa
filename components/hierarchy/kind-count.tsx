import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { WorstState } from '@/components/ui/state-bar';
import { totalOf } from '@/lib/k8s/state-counts';
import type { KindCount, Sight } from '@/lib/views/hierarchy/census';

export const WITHOUT_OBJECTS: Record<Sight, { word: string; why: string }> = {
  complete: { word: 'none', why: 'This kind was listed, and there are none.' },
  partial: { word: 'none seen', why: 'Only some namespaces were listed, and they have none.' },
  unseen: { word: 'unseen', why: 'This source has not listed this kind, so there may be some.' },
  'not-installed': { word: 'no CRD', why: 'This cluster has no CustomResourceDefinition for this kind.' },
  implied: { word: 'only a name', why: 'It is not an API object: it exists where another object names it.' },
  'on-timeline': {
    word: 'shown with their objects',
    why: 'An object’s Events are in its inspector, and the timeline lists them all.',
  },
};

/** A kind's count and worst state, or the reason that it has no count. */
export function KindCountLine({ count: { counts, sight, clusterWide } }: { count: KindCount }): ReactNode {
  const total = totalOf(counts);
  return (
    <span className="flex h-4 shrink-0 items-center gap-1.5 text-2xs whitespace-nowrap text-muted">
      {total === 0 ? (
        <span title={WITHOUT_OBJECTS[sight].why} className="flex items-center gap-1">
          {sight === 'unseen' && <EyeOff size={11} aria-hidden />}
          {WITHOUT_OBJECTS[sight].word}
        </span>
      ) : (
        <>
          <span className="text-xs font-semibold text-ink tabular-nums">{total.toLocaleString('en-US')}</span>
          {sight === 'partial' && <span title="The list may be incomplete or out of date.">seen</span>}
          {clusterWide && <span title="This kind belongs to no namespace.">in cluster</span>}
          <WorstState counts={counts} />
        </>
      )}
    </span>
  );
}
