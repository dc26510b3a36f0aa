'use client';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import type { ComparedObject, Comparison } from '@/lib/views/timeline/timeline';
import { BriefFields, FullFields } from './field-diffs';
import { GapNote } from './gap-note';
import { Expander, MorePages, NoPages, Subject, Transition } from './row-parts';
import { momentOf, type Span } from './times';
import { usePages, type Filter } from './use-history';

const LOOKS = {
  added: 'tone-converged',
  removed: 'tone-degraded',
  changed: 'tone-drift',
  recreated: 'tone-terminating',
};

/** What differs between the two ends of the range. It builds two past graphs, and so is not kept live. */
export function ComparisonPanel({ filter }: { filter: Filter }): ReactNode {
  const query = usePages<Comparison>('compare', 'after', filter);
  const [first] = query.data?.pages ?? [];
  if (first === undefined) return <NoPages error={query.error} />;
  const objects = query.data?.pages.flatMap((page) => page.objects) ?? [];
  const counts = Object.entries(first.counts).filter(([type, count]) => count > 0 || type !== 'recreated');
  const aside = (
    <span className="flex items-center gap-3">
      {counts.map(([type, count]) => `${count.toLocaleString('en-US')} ${type}`).join(', ')}
      {filter.to === undefined && (
        <Button className="text-ink" onClick={() => void query.refetch()}>
          Compare with now
        </Button>
      )}
    </span>
  );
  return (
    <Panel title={`${momentOf(first.from)} against ${momentOf(first.to)}`} aside={aside} className="shrink-0">
      <GapNote gaps={first.gaps} />
      {objects.length === 0 && <Notice title="Nothing differs">What changed and changed back is under Changes.</Notice>}
      <ul aria-label="Differences" className="divide-y text-xs">
        {objects.map((each) => (
          <Row key={each.object} compared={each} span={first} />
        ))}
      </ul>
      <MorePages query={query} label="Show more" />
    </Panel>
  );
}

function Row({ compared, span }: { compared: ComparedObject; span: Span }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { type, object, category, fields, state } = compared;
  return (
    <li data-difference={type} className="flex items-start gap-3 py-2 pr-2 pl-4">
      <span className={`w-18 shrink-0 rounded-full bg-tint text-center leading-5 font-medium text-tone ${LOOKS[type]}`}>
        {type}
      </span>
      <div className="min-w-0 grow">
        <div className="flex items-center gap-2 leading-5">
          <Subject object={object} category={category} at={type === 'removed' ? span.from : span.to} />
          {type === 'changed' && fields.length === 0 && (
            <span className="text-muted">through its neighbours, or with time</span>
          )}
          <Transition {...state} />
        </div>
        {isOpen ? <FullFields {...compared} /> : <BriefFields {...compared} />}
      </div>
      {fields.length > 0 ? (
        <Expander label="Fields in full" isOpen={isOpen} onToggle={() => setOpen(!isOpen)} />
      ) : (
        <span className="w-7 shrink-0" />
      )}
    </li>
  );
}
