'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { momentOf } from '@/components/timeline/times';
import { BUTTON } from '@/components/ui/button';
import { ClearFilter } from '@/components/ui/filter-input';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { DiffReport, DiffSideInfo } from '@/lib/analysis/diff/types';
import { workloadDiffers } from '@/lib/analysis/diff/workloads';
import { fullName, parseId, type ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import { diffHeadline } from '@/lib/views/diff-summary';
import { FieldList } from './field-list';
import { SideLink } from './side-link';
import { SIDE_TONES, WorkloadTable } from './workload-table';

const USUAL_LIMIT = 50;

/** A comparison: what could not be seen, the workloads, what only one side has, and then the fields. */
export function Differences({ answer }: { answer: DiffReport }): ReactNode {
  const location = useLocation();
  const report = { ...answer, left: inLocalTime(answer.left), right: inLocalTime(answer.right) };
  const limit = Math.max(1, Number(location.get('limit')) || USUAL_LIMIT);
  const words = (location.get('q') ?? '').toLowerCase().split(/\s+/);
  const matches = (id: ObjectId, ...more: string[]): boolean => {
    const text = [fullName(id), report.categories[parseId(id).kindKey], ...more].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const matching = report.workloads.filter(({ right }) => matches(right));
  // Equal workloads are folded, so that they do not push the differences off the screen.
  const notable = matching.filter((row) => workloadDiffers(row) || row.unseenConfig.length > 0);
  const isUnfolded = location.get('workloads') === 'all';
  const workloads = isUnfolded ? matching : notable;
  const pairs = report.different
    .map((pair) => ({ ...pair, fields: pair.fields.filter(({ field }) => matches(pair.right, field)) }))
    .filter(({ fields }) => fields.length > 0);
  const singles = (['left', 'right'] as const).map((on) => ({
    on,
    only: report[on === 'left' ? 'onlyLeft' : 'onlyRight'].filter((id) => matches(id)),
    unpaired: report.unpaired[on].filter((id) => matches(id)),
  }));
  const lists = [workloads, pairs, ...singles.flatMap(({ only, unpaired }) => [only, unpaired])];
  const shownOf = ({ length }: readonly unknown[]): string =>
    (length > limit ? `${limit} of ` : '') + counted(length, 'object');
  const objectPanels = (list: 'only' | 'unpaired', title: string): ReactNode =>
    singles.some((each) => each[list].length > 0) && (
      <div className="grid gap-3 @2xl:grid-cols-2">
        {singles.map(({ on, [list]: ids }) => (
          <Panel key={on} title={`${title} ${report[on].label}`} aside={shownOf(ids)}>
            <ul className="px-4 py-2 text-xs leading-5">
              {ids.slice(0, limit).map((id) => (
                <li key={id} data-difference={`${list}-${on}`} className="py-0.5">
                  <SideLink report={report} id={id} on={on} />
                </li>
              ))}
              {ids.length === 0 && <li className="py-0.5 text-muted">None</li>}
            </ul>
          </Panel>
        ))}
      </div>
    );
  const chip = (on: 'left' | 'right'): ReactNode => (
    <span className={clsx('rounded-xs bg-tint px-1 text-tone', SIDE_TONES[on])}>{report[on].label}</span>
  );
  return (
    <div className="mx-auto flex w-full max-w-6xl shrink-0 flex-col gap-3 p-5 pt-4">
      <div className="wrap-anywhere">
        <p role="status" className="text-base font-semibold">
          {diffHeadline(report)}
        </p>
        <p className="mt-0.5 text-xs text-muted">
          Compared {counted(report.compared, 'object')} that both sides have, without status, addresses, hashes and
          generated objects. {report.notes.join(' ')}
        </p>
      </div>
      {report.unchecked.map((message) => (
        <p key={message} className="flex gap-2 rounded-lg bg-tint px-3 py-2 text-xs wrap-anywhere tone-suspended">
          <SeverityIcon severity="warning" size={14} className="mt-px" />
          {message}
        </p>
      ))}
      {location.get('q') !== undefined && [matching, ...lists].every(({ length }) => length === 0) && (
        <Notice title="Nothing matches the filter" action={<ClearFilter />} />
      )}
      {matching.length > 0 && (
        <Panel
          title="Workloads"
          aside={
            <>
              {workloads.length > limit && `${shownOf(workloads)}. `}
              {chip('left')} → {chip('right')}
            </>
          }
        >
          {workloads.length > 0 && <WorkloadTable report={report} rows={workloads.slice(0, limit)} />}
          {matching.length > notable.length && (
            <AppLink
              href={location.with({ workloads: isUnfolded ? undefined : 'all' })}
              className={clsx(
                'block px-4 py-2 text-xs text-accent hover:bg-sunken',
                workloads.length > 0 && 'border-t',
              )}
            >
              {isUnfolded ? 'Hide' : 'Show'} {counted(matching.length - notable.length, 'equal workload')}
            </AppLink>
          )}
        </Panel>
      )}
      {objectPanels('only', 'Only in')}
      {pairs.length > 0 && (
        <Panel title="Fields" aside={shownOf(pairs)}>
          <FieldList report={report} pairs={pairs.slice(0, limit)} />
        </Panel>
      )}
      {objectPanels('unpaired', 'Not compared, from')}
      {lists.some(({ length }) => length > limit) && (
        <AppLink href={location.with({ limit: limit * 4 })} className={clsx(BUTTON, 'self-center')}>
          Show more
        </AppLink>
      )}
    </div>
  );
}

function inLocalTime(side: DiffSideInfo): DiffSideInfo {
  return side.at === undefined ? side : { ...side, label: side.label.replace(side.at, momentOf(Date.parse(side.at))) };
}
