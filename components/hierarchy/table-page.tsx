'use client';
import { EyeOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Breadcrumbs } from '@/components/ui/breadcrumbs';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Toolbar } from '@/components/ui/toolbar';
import { splitKindKey } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted, listed } from '@/lib/k8s/text';
import { CATEGORY_TITLES, type Category } from '@/lib/k8s/vocabulary';
import { ALL_KINDS } from '@/lib/views/hierarchy/query';
import type { Table } from '@/lib/views/hierarchy/table';
import { MapButton } from './category-tabs';
import { WITHOUT_OBJECTS } from './kind-count';
import { ObjectTable } from './object-table';
import { TableFilter } from './table-filter';
import { useHierarchyLinks } from './use-hierarchy-links';

type Props = { category?: Category; kind: string };

export function TablePage({ category, kind }: Props): ReactNode {
  const table = useLatestTable();
  const title = kind === ALL_KINDS ? 'All objects' : splitKindKey(kind).kind;
  return (
    <>
      <Toolbar>
        <Levels category={category} title={title} />
        <MapButton category={category ?? table?.kind?.category} />
      </Toolbar>
      <TableFilter table={table} />
      {table && table.ids.length > 0 ? (
        <ObjectTable table={table} title={title} />
      ) : (
        <Waiting>{table && <NoRows table={table} title={title} />}</Waiting>
      )}
      {table && table.unseen.length > 0 && (
        <p className="flex h-8 shrink-0 items-center gap-1.5 border-t bg-surface px-4 text-2xs text-muted">
          <EyeOff size={12} aria-hidden />
          Unseen, so there may be more:{' '}
          {listed(
            table.unseen.map((key) => splitKindKey(key).kind),
            5,
          )}
          .
        </p>
      )}
    </>
  );
}

/** Keeps the previous table on screen while a scroll, sort or filter loads the next. */
function useLatestTable(): Table | undefined {
  const table = useScreen((screen) => screen.table);
  const [last, setLast] = useState(table);
  if (table !== undefined && table !== last) setLast(table);
  return table ?? last;
}

function Levels({ category, title }: { category?: Category; title: string }): ReactNode {
  const links = useHierarchyLinks();
  const above = [{ title: 'Hierarchy', href: links.diagram(undefined) }];
  if (category) above.push({ title: CATEGORY_TITLES[category], href: links.diagram(category) });
  return <Breadcrumbs label="Levels of the hierarchy" above={above} title={title} />;
}

function NoRows({ table: { counts, kind }, title }: { table: Table; title: string }): ReactNode {
  const location = useLocation();
  const { namespace } = location;
  if (totalOf(counts) > 0) {
    return (
      <Notice title="Nothing matches every word">
        Try fewer, or clear the filter to see {counted(totalOf(counts), 'object')}.
      </Notice>
    );
  }
  const next = namespace !== undefined && !kind?.clusterWide && ' Other namespaces may have some.';
  if (kind === undefined) return <Notice title="No objects seen here">Any that appear will show here.{next}</Notice>;
  const { word, why } = WITHOUT_OBJECTS[kind.sight];
  const toTimeline = (
    <AppLink href={location.to('/timeline', { namespace, reactions: 'listed' })} className={BUTTON}>
      Open the timeline
    </AppLink>
  );
  return (
    <Notice title={`${title}: ${word}`} action={kind.sight === 'on-timeline' && toTimeline}>
      {why}
      {kind.sight === 'complete' && next}
    </Notice>
  );
}
