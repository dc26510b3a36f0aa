'use client';
import clsx from 'clsx';
import { EqualNot } from 'lucide-react';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { ClearFilter, FilterInput } from '@/components/ui/filter-input';
import { LongName } from '@/components/ui/long-name';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import { Segments } from '@/components/ui/segments';
import { StateGlyph } from '@/components/ui/state-glyph';
import { formatSide } from '@/lib/analysis/diff/side';
import { parseId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import { MOST_ROWS, type Matrix, type MatrixCell, type MatrixRow } from '@/lib/views/fleet/matrix';

const MORE_ROWS = 100;
const NOUNS = { workloads: 'workload', releases: 'release' };

export function VersionMatrix({ matrix }: { matrix: Matrix }): ReactNode {
  const location = useLocation();
  const { by, clusters, rows, total, differing } = matrix;
  const segments = [
    { key: 'workloads', content: 'Workloads', href: location.with({ by: undefined, limit: undefined }) },
    { key: 'releases', content: 'Releases', href: location.with({ by: 'releases', limit: undefined }) },
  ];
  const all = counted(total, NOUNS[by]);
  const verdict = `${differing.toLocaleString('en-US')} of ${all} ${differing === 1 ? 'differs' : 'differ'}`;
  return (
    <Panel title="What runs where" aside={clusters.length > 1 ? verdict : all}>
      <div className="flex flex-wrap items-center gap-3 border-b px-4 py-2">
        <Segments label="Rows" segments={segments} current={by} />
        <FilterInput placeholder={by === 'workloads' ? 'Name or image' : 'Name or revision'} />
        {clusters.length === 1 && <span className="text-xs text-muted">A second cluster gets a column beside it.</span>}
      </div>
      {rows.length === 0 ? (
        <Empty by={by} />
      ) : (
        <div
          role="region"
          aria-label="Versions by cluster"
          tabIndex={0}
          className="max-h-[75vh] overflow-auto -outline-offset-2"
        >
          <table className="w-full border-separate border-spacing-0 text-left text-xs whitespace-nowrap">
            <thead className="sticky top-0 z-20 text-2xs text-muted">
              <tr className="*:border-b *:bg-surface *:py-1.5 *:font-medium">
                <th scope="col" className="sticky left-0 w-px border-r px-4 first-letter:uppercase">
                  {NOUNS[by]}
                </th>
                {clusters.map((cluster) => (
                  <th key={cluster} scope="col" className="px-3">
                    <LongName name={cluster} className="max-w-56" />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <Row key={row.id} row={row} matrix={matrix} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      {total > rows.length && (
        <div className="flex items-center gap-3 px-4 py-2 text-xs text-muted">
          The first {rows.length.toLocaleString('en-US')} of {total.toLocaleString('en-US')}, those that differ first.
          {rows.length < MOST_ROWS && (
            <AppLink
              href={location.with({ limit: Math.min(MOST_ROWS, rows.length + MORE_ROWS) })}
              className={clsx(BUTTON, 'text-ink')}
            >
              Show more
            </AppLink>
          )}
        </div>
      )}
    </Panel>
  );
}

function Row({ row: { id, differs, cells }, matrix: { by, clusters } }: { row: MatrixRow; matrix: Matrix }): ReactNode {
  const { kind, namespace, name } = parseId(id);
  const hasOdd = cells.some((cell) => cell.presence === 'present' && cell.isOdd);
  const targetOf = (cluster: string, other: string | undefined): string => {
    if (other === undefined)
      return by === 'releases'
        ? hrefOf('/releases', { cluster, release: id })
        : hrefOf('/map', { cluster, focus: id, selected: id });
    // A release's members may have any namespace and name, so only a workload's row can narrow the comparison.
    const within = by === 'workloads' && { namespace: namespace ?? undefined, q: name };
    return hrefOf('/compare', { cluster, left: formatSide({ context: other }), ...within });
  };
  return (
    <tr data-matrix-row={id} className="group *:h-8 *:border-b hover:*:bg-sunken">
      <th
        scope="row"
        title={`${kind} ${namespace ?? ''}/${name}`}
        className="sticky left-0 max-w-80 border-r bg-surface px-4 font-normal max-sm:min-w-44 max-sm:py-1 max-sm:whitespace-normal max-sm:wrap-anywhere sm:truncate"
      >
        <span className="text-muted">{namespace}/</span>
        <span className="font-medium">{name}</span>
        <span className="ml-2 text-2xs text-muted max-sm:ml-0 max-sm:block">{kind === 'Release' ? 'Helm' : kind}</span>
      </th>
      {cells.map((cell, index) => {
        const cluster = clusters[index] ?? '';
        return (
          <td key={cluster} className="px-1.5">
            {cell.presence === 'present' ? (
              <Version cell={cell} isSplit={differs && !hasOdd} href={targetOf(cluster, cell.compareWith)} />
            ) : (
              <span className="px-1.5 text-muted">{cell.presence === 'missing' ? 'absent' : 'unseen'}</span>
            )}
          </td>
        );
      })}
    </tr>
  );
}

type VersionProps = { cell: Extract<MatrixCell, { presence: 'present' }>; isSplit: boolean; href: string };

/** `isSplit` says that the clusters differ, and no version is the commonest. */
function Version({ cell: { state, versions, label, isOdd, compareWith }, isSplit, href }: VersionProps): ReactNode {
  const isMarked = isOdd ?? (isSplit && versions.length > 0);
  return (
    <AppLink
      href={href}
      data-odd={isOdd}
      title={[...versions, ...(compareWith === undefined ? [] : [`Compare with ${compareWith}`])].join('\n')}
      className={clsx(
        'inline-flex h-6 max-w-64 items-center gap-1 rounded-md px-1.5 align-middle hover:underline max-sm:max-w-36',
        isMarked && 'text-tone tone-drift',
        isOdd && 'bg-tint font-semibold',
      )}
    >
      {isMarked && (
        <EqualNot size={12} role="img" aria-label={isOdd ? 'odd one out' : 'differs'} className="shrink-0" />
      )}
      {label === '' ? <span className="text-muted">unknown</span> : <code className="truncate text-2xs">{label}</code>}
      {state !== 'converged' && state !== 'static' && (
        <span role="img" aria-label={state} title={state} className="flex">
          <StateGlyph state={state} />
        </span>
      )}
    </AppLink>
  );
}

function Empty({ by }: Pick<Matrix, 'by'>): ReactNode {
  if (useLocation().get('q')) return <Notice title={`No ${NOUNS[by]} matches the filter`} action={<ClearFilter />} />;
  return (
    <Notice title={`No ${NOUNS[by]} can be seen`}>
      Each shows here once a watched cluster that runs it has been read.
    </Notice>
  );
}
