'use client';
import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query';
import clsx from 'clsx';
import { Command } from 'cmdk';
import { SearchIcon, Table2 } from 'lucide-react';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { getJson } from '@/components/live/api';
import { useSourceStatus } from '@/components/live/live-screen';
import { useClusters } from '@/components/live/use-clusters';
import { FLEET_PATH } from '@/components/navigation/pages';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { MENU_ITEM } from '@/components/ui/floating';
import { KeyCap } from '@/components/ui/key-cap';
import { KindIcon } from '@/components/ui/kind-icon';
import { LongName } from '@/components/ui/long-name';
import { StateLabel } from '@/components/ui/state-label';
import { parseId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import type { Incomplete } from '@/lib/views/completeness';
import type { FleetSearch } from '@/lib/views/fleet/fleet';
import { ALL_KINDS } from '@/lib/views/hierarchy/query';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';
import type { SearchResults } from '@/lib/views/search';

/** Only a search in all clusters has `cluster` and `skipped`. */
type Result = SearchResults['results'][number] & { cluster?: string };
type Found = { total: number; results: Result[] } & Incomplete & Partial<Pick<FleetSearch, 'skipped'>>;

const keyOf = ({ node, cluster }: Result): string => (cluster === undefined ? node.id : `${cluster} ${node.id}`);
const isUnsettled = (found: Found | undefined): boolean =>
  found?.incomplete !== undefined ||
  (found?.skipped ?? []).some(({ status }) => status === 'pending' || status === 'incomplete');

const RETRY_MS = 2000;
const EXAMPLES = [
  'deploy/web',
  'state:degraded',
  'ns:shop',
  'app=web',
  'image:postgres',
  'ip:10.0',
  'host:example.com',
];

export function SearchBox({ onDone }: { onDone: () => void }): ReactNode {
  const location = useLocation();
  const client = useQueryClient();
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [chosen, setChosen] = useState({ text, id: '' });
  const q = text.trim();
  const hasFleet = (useClusters().data?.clusters.length ?? 0) > 1;
  const [isEverywhere, setEverywhere] = useState(location.pathname === FLEET_PATH);
  const url = isEverywhere ? hrefOf('/api/v1/fleet-search', { q }) : location.to('/api/v1/search', { q });
  const query = {
    queryKey: [url],
    queryFn: ({ signal }: { signal: AbortSignal }) => getJson<Found>(url, signal),
  };
  const { data, error, isPlaceholderData } = useQuery({
    ...query,
    enabled: q !== '',
    placeholderData: keepPreviousData,
    // Refetch an incomplete result until the cluster can answer in full.
    refetchInterval: ({ state }) => (state.error || isUnsettled(state.data) ? RETRY_MS : false),
  });
  const results = q === '' || error ? [] : (data?.results ?? []);
  // The best match is active until the user picks another among the results for the current text.
  const active = (chosen.text === text && results.find((each) => keyOf(each) === chosen.id)) || results[0];

  const go = (href: string): void => {
    onDone();
    location.go(href);
  };
  const open = ({ node: { id }, cluster }: Result): void => {
    const { kindKey, name } = parseId(id);
    const place = kindKey === NAMESPACE ? { namespace: name } : { focus: id, selected: id };
    go(cluster === undefined ? location.to('/map', place) : hrefOf('/map', { cluster, ...place }));
  };
  const openTable = (): void => go(location.to('/hierarchy', { kind: ALL_KINDS, q }));
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing || q === '') return;
    if (event.shiftKey && !isEverywhere) {
      event.preventDefault();
      openTable();
    } else if (isPlaceholderData || data === undefined) {
      // If Enter is pressed before the results arrive, wait for them instead of opening an older result.
      event.preventDefault();
      const openBest = ({ results: [best] }: Found): void => {
        if (best && input.current?.value === text) open(best);
      };
      // Errors are already shown under the list.
      client.query(query).then(openBest, () => undefined);
    }
  };

  return (
    <Command
      label="Search"
      shouldFilter={false}
      vimBindings={false}
      value={active ? keyOf(active) : ''}
      onValueChange={(id) => !isPlaceholderData && setChosen({ text, id })}
    >
      <div className="flex items-center gap-2.5 border-b px-4">
        <SearchIcon size={16} aria-hidden className="text-muted" />
        <Command.Input
          ref={input}
          value={text}
          onValueChange={setText}
          onKeyDown={onKeyDown}
          maxLength={LONGEST_SEARCH}
          placeholder="Name, kind, namespace, label, image, IP, host or state"
          className="h-12 grow text-base outline-none placeholder:text-muted"
        />
        {hasFleet && (
          <label className="flex shrink-0 cursor-pointer items-center gap-1.5 text-xs text-muted">
            <input
              type="checkbox"
              checked={isEverywhere}
              className="accent-accent"
              onChange={({ target }) => {
                setEverywhere(target.checked);
                input.current?.focus();
              }}
            />
            All clusters
          </label>
        )}
      </div>
      <Command.List className={clsx('max-h-[52vh] overflow-y-auto', results.length > 0 && 'border-b p-1.5')}>
        {results.map(({ node, by, cluster }) => (
          <Command.Item
            key={keyOf({ node, cluster })}
            value={keyOf({ node, cluster })}
            onSelect={() => open({ node, cluster })}
            className={MENU_ITEM}
          >
            <KindIcon kind={node.kind} category={node.category} />
            <span className="max-w-[60%] shrink-0 truncate font-medium">{node.name}</span>
            <span className="grow truncate text-xs text-muted">
              {[node.kind, node.namespace, by].filter(Boolean).join(' · ')}
            </span>
            <StateLabel state={node.state} className="text-xs" />
            {cluster !== undefined && (
              <LongName name={cluster} className="max-w-40 shrink-0 rounded border px-1.5 text-xs" />
            )}
          </Command.Item>
        ))}
      </Command.List>
      <div className="flex flex-wrap items-center gap-1.5 bg-canvas px-4 py-2.5 text-xs text-muted">
        {q === '' ? <Examples /> : <Outcome found={data} error={error} />}
        {results.length > 0 && !isEverywhere && (
          <button
            type="button"
            onClick={openTable}
            onKeyDown={(event) => event.key === 'Enter' && event.stopPropagation()}
            className="flex items-center gap-1.5 font-medium text-accent hover:underline"
          >
            <Table2 size={13} aria-hidden />
            Show as a table
            <KeyCap aria-hidden>Shift Enter</KeyCap>
          </button>
        )}
      </div>
    </Command>
  );
}

function Examples(): ReactNode {
  return (
    <>
      Try
      {EXAMPLES.map((example) => (
        <code key={example} className="rounded border bg-surface px-1 text-2xs">
          {example}
        </code>
      ))}
    </>
  );
}

function Outcome({ found, error }: { found?: Found; error: Error | null }): ReactNode {
  const status = useSourceStatus();
  const isPartial = status !== undefined && status.blindSpots.length > 0;
  return (
    <span role="status" className="grow">
      {error?.message ?? summaryOf(found)}
      {found && !error && !found.incomplete && !found.skipped && isPartial && ' Some kinds are unseen.'}
    </span>
  );
}

function summaryOf(found: Found | undefined): string {
  if (found === undefined) return 'Searching…';
  const { total, results, skipped = [] } = found;
  const unsearched = listed(skipped.map(({ cluster, status }) => `${cluster} (${status})`));
  const incomplete = unsearched === '' ? found.incomplete : `Not searched in full: ${unsearched}.`;
  if (total === 0 && unsearched !== '') return `Nothing matches. ${incomplete ?? ''}`;
  if (total === 0) return incomplete ?? 'Nothing matches every word. Try fewer, or part of a name.';
  const matches = counted(total, 'match');
  return [total > results.length ? `The best ${results.length} of ${matches}.` : `${matches}.`, incomplete]
    .join(' ')
    .trim();
}
