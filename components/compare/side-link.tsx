'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { KindIcon } from '@/components/ui/kind-icon';
import type { DiffReport } from '@/lib/analysis/diff/types';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { useSides } from './use-sides';

type Props = { report: DiffReport; id: ObjectId; on: 'left' | 'right' };

/** A link to an object's map, in the cluster and at the time of its side of the comparison. */
export function SideLink({ report, id, on }: Props): ReactNode {
  const location = useLocation();
  const cluster = useSides()[on].context ?? location.get('cluster');
  const { kind, kindKey, namespace, name } = parseId(id);
  const side = report[on];
  // A baseline may be older than history, so its objects are shown as they are now.
  const at = side.baseline === undefined ? side.at : undefined;
  return (
    <AppLink
      href={location.to('/map', { cluster, at, focus: id, selected: id })}
      title={`Show ${kind} ${name} on the map`}
      className="group/link inline-flex max-w-full min-w-0 items-center gap-1.5 align-top"
    >
      <KindIcon kind={kind} category={report.categories[kindKey] ?? 'configuration'} />
      <span className="text-muted wrap-anywhere">
        {kind} {namespace === null || side.namespace !== undefined ? '' : `${namespace}/`}
        <span className="font-medium text-ink group-hover/link:underline">{name}</span>
      </span>
    </AppLink>
  );
}
