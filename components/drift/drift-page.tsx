'use client';
import type { ReactNode } from 'react';
import { BaselinePicker } from '@/components/baselines/baseline-picker';
import { DeleteBaseline } from '@/components/baselines/delete-baseline';
import { SaveBaseline } from '@/components/baselines/save-baseline';
import { Age } from '@/components/live/age';
import { useScreen, useSourceStatus } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { ClearFilter, FilterInput } from '@/components/ui/filter-input';
import { Notice } from '@/components/ui/notice';
import { Segments } from '@/components/ui/segments';
import { Toolbar } from '@/components/ui/toolbar';
import { counted, formatDuration, listed } from '@/lib/k8s/text';
import type { DriftView } from '@/lib/views/drift/drift-view';
import { DRIFT_LISTS, DRIFT_ORDERS, type DriftList } from '@/lib/views/drift/query';
import { MOST_CARDS } from '@/lib/views/map/map-view';
import { Notices } from './declaration';
import { DriftTabs } from './drift-tabs';
import { Entry } from './entry';

const LISTS: Record<DriftList, { meaning: string; empty: string }> = {
  all: { meaning: 'Divergence and drift', empty: 'No divergence and no drift' },
  divergence: { meaning: 'Status falls short of spec', empty: 'No status falls short of its spec' },
  drift: { meaning: 'A live field differs from its declaration', empty: 'No field differs from its declaration' },
  undeclared: { meaning: 'In a declared namespace, and in no manifest', empty: 'No object is undeclared' },
  accepted: { meaning: 'Known, and in need of no attention for now', empty: 'Nothing is accepted' },
  ignored: { meaning: 'Hidden by the rules of driftmap.yaml, Argo CD or Flux', empty: 'The ignore rules hide nothing' },
};

export function DriftPage(): ReactNode {
  const location = useLocation();
  const view = useScreen((screen) => screen.drift);
  const show = DRIFT_LISTS.find((list) => list === location.get('show')) ?? 'all';
  const lists = DRIFT_LISTS.filter((list, index) => index < 3 || list === show || view?.counts[list]);
  return (
    <>
      <Toolbar>
        <DriftTabs />
        <Segments
          label="Lists"
          current={show}
          segments={lists.map((list) => ({
            key: list,
            href: location.with({ show: list === 'all' ? undefined : list }),
            title: LISTS[list].meaning,
            content: (
              <>
                <span className="capitalize">{list}</span>
                <span className="min-w-2 text-muted tabular-nums">{view?.counts[list]}</span>
              </>
            ),
          }))}
        />
        <BaselinePicker />
        <SaveBaseline />
        <span className="grow" />
        <FilterInput placeholder="Filter by object, field or manager" />
        <Segments
          label="Order"
          current={location.get('first') ?? 'worst'}
          segments={DRIFT_ORDERS.map((first) => ({
            key: first,
            href: location.with({ first: first === 'worst' ? undefined : first }),
            content: first === 'worst' ? 'Worst first' : 'Oldest first',
          }))}
        />
      </Toolbar>
      {view ? <List view={view} show={show} /> : <Waiting />}
    </>
  );
}

function List({ view, show }: { view: DriftView; show: DriftList }): ReactNode {
  const location = useLocation();
  const more = view.counts[show] - view.order.length;
  return (
    <div className="flex grow flex-col overflow-y-auto">
      <div className="mx-auto flex w-full max-w-6xl grow flex-col gap-3 p-5 pt-3">
        <Basis view={view} />
        <Notices notices={view.notices} />
        {view.order.length === 0 && (
          <Waiting>
            <Empty show={show} />
          </Waiting>
        )}
        {view.order.map((key) => (
          <Entry key={key} entryKey={key} />
        ))}
        {more > 0 && (
          <p className="flex items-center justify-center gap-3 text-muted">
            {more.toLocaleString('en-US')} more. Filter or choose a namespace to narrow the list.
            {view.order.length < MOST_CARDS && (
              <AppLink href={location.with({ limit: MOST_CARDS })} className={BUTTON}>
                Show more
              </AppLink>
            )}
          </p>
        )}
      </div>
    </div>
  );
}

/** Finding no drift means little without knowing what was compared. */
function Basis({ view: { compared, ignoredFields, baseline } }: { view: DriftView }): ReactNode {
  const location = useLocation();
  const past = useSourceStatus()?.past;
  const against = {
    file: 'the --desired files',
    helm: 'their Helm release',
    'last-applied': 'their last-applied annotation',
  };
  const parts = (['file', 'helm', 'last-applied'] as const)
    .filter((type) => compared[type] > 0)
    .map((type) => `${counted(compared[type], 'object')} with ${against[type]}`);
  return (
    <p className="text-xs text-muted">
      {baseline ? (
        <>
          Compared {counted(baseline.compared, 'top-level object')} with baseline{' '}
          <b className="font-semibold text-ink">{baseline.name}</b>, saved{' '}
          {past && past.at < baseline.at ? (
            `${formatDuration(baseline.at - past.at)} after this moment`
          ) : (
            <>
              <Age time={baseline.at} /> ago
            </>
          )}
          . <DeleteBaseline name={baseline.name} />{' '}
        </>
      ) : (
        <>
          {parts.length > 0 ? `Compared ${listed(parts)}.` : 'No object here has a declaration to compare with.'}{' '}
          {compared.file === 0 && 'To compare with Git, start Driftmap with --desired PATH. '}
        </>
      )}
      {ignoredFields > 0 && (
        <AppLink href={location.with({ show: 'ignored' })} className="text-accent underline">
          Ignore rules hide {counted(ignoredFields, 'field')}.
        </AppLink>
      )}
    </p>
  );
}

function Empty({ show }: { show: DriftList }): ReactNode {
  const location = useLocation();
  const light = useSourceStatus()?.light;
  if (location.get('q') === undefined) {
    const caveats: Partial<Record<string, string>> = {
      stale: 'That was so when the cluster was last seen.',
      partial: 'That is so among the kinds that can be seen.',
      files: 'That is so among the objects in these files.',
    };
    const isBaseline = show === 'drift' && location.get('baseline') !== undefined;
    return (
      <Notice title={isBaseline ? 'Nothing differs from the baseline' : LISTS[show].empty}>
        {caveats[light ?? ''] ?? 'Anything new shows here as it happens.'}
      </Notice>
    );
  }
  return <Notice title="Nothing matches the filter" action={<ClearFilter />} />;
}
