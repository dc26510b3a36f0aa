'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { IncidentRow } from '@/components/overview/incident-row';
import { BUTTON } from '@/components/ui/button';
import { ClearFilter } from '@/components/ui/filter-input';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import { CONTROLLER_TYPES, type ControllerSummary, type ControllerType } from '@/lib/analysis/controllers/types';
import { counted } from '@/lib/k8s/text';
import { COLUMNS, ControllerRow, MEDIUM, WIDE } from './controller-row';

const GROUPS: Record<ControllerType, { title: string; note: string }> = {
  operator: { title: 'Operators and add-ons', note: 'Where each runs is inferred' },
  gitops: { title: 'GitOps', note: 'They apply what a repository declares' },
  'built-in': { title: 'Built into Kubernetes', note: 'Told apart by what they write' },
  writer: { title: 'Other writers', note: 'Nothing shows that they reconcile' },
};

export function ControllerList(): ReactNode {
  const view = useScreen((screen) => screen.controllers);
  if (view === undefined) return <Waiting />;
  const rows = view.order.flatMap((key) => view.rows[key] ?? []);
  return (
    <div className="@container flex grow flex-col overflow-y-auto">
      <div className="mx-auto flex w-full max-w-7xl grow flex-col gap-4 p-5 *:shrink-0">
        {view.incidentTotal > 0 && (
          <Panel title="Needs attention" aside={counted(view.incidentTotal, 'cause')}>
            <ul className="divide-y">
              {view.incidents.map((incident) => (
                <IncidentRow key={incident.id} incident={incident} />
              ))}
            </ul>
          </Panel>
        )}
        {rows.length === 0 && (
          <Waiting>
            <Empty />
          </Waiting>
        )}
        <WhyUnknown rows={rows} />
        {CONTROLLER_TYPES.map((type) => (
          <Group key={type} type={type} rows={rows.filter((row) => row.type === type)} />
        ))}
      </div>
    </div>
  );
}

function WhyUnknown({ rows }: { rows: ControllerSummary[] }): ReactNode {
  const unknown = rows.filter(
    ({ liveness, process, workloads }) => liveness.state === 'unknown' || (process ?? workloads[0]) === undefined,
  );
  if (unknown.length === 0) return null;
  return (
    <p role="note" className="max-w-4xl px-1 text-xs text-muted">
      A dash means that no workload or Lease shows where a controller runs, or whether it is alive. That is so for{' '}
      {unknown.length} of {counted(rows.length, 'controller')}: they may run outside the cluster, as CI jobs and a
      managed control plane do. For one that runs inside, Driftmap needs to see the pods, Leases and RBAC of its
      namespace.
    </p>
  );
}

function Group({ type, rows }: { type: ControllerType; rows: ControllerSummary[] }): ReactNode {
  const location = useLocation();
  if (rows.length === 0) return null;
  const isIdle = ({ key, name, process, objects, writesPerMinute }: ControllerSummary): boolean =>
    process !== undefined &&
    process !== name &&
    objects === 0 &&
    !writesPerMinute &&
    key !== location.get('controller');
  const idle = rows.filter(isIdle);
  return (
    <Panel title={GROUPS[type].title} aside={GROUPS[type].note}>
      <div aria-hidden className={clsx(COLUMNS, 'border-b py-1.5 text-2xs font-medium text-muted')}>
        <span className="pl-5">Controller</span>
        <span>Liveness</span>
        <span className={WIDE}>Runs in</span>
        <span className={MEDIUM}>Writes</span>
        <span className="text-right">Diverging</span>
        <span className={clsx(WIDE, 'text-right')}>Writes/min</span>
      </div>
      <ul className="divide-y">
        {rows.map((row) => !isIdle(row) && <ControllerRow key={row.key} row={row} />)}
        {idle.length > 0 && (
          <li className="flex flex-wrap gap-x-3 gap-y-0.5 px-4 py-2.5 text-xs text-muted">
            <span className="w-full font-medium">{idle.length} more, of which no object here bears a mark</span>
            {idle.map(({ key, name }) => (
              <AppLink key={key} href={location.with({ controller: key })} className="hover:text-ink hover:underline">
                {name}
              </AppLink>
            ))}
          </li>
        )}
      </ul>
    </Panel>
  );
}

function Empty(): ReactNode {
  const location = useLocation();
  if (location.get('q')) return <Notice title="No controller matches the filter" action={<ClearFilter />} />;
  const widen = (
    <AppLink href={location.with({ namespace: undefined })} className={BUTTON}>
      Show every namespace
    </AppLink>
  );
  return (
    <Notice title="No controller can be seen here" action={location.namespace && widen}>
      Controllers are found from managedFields, owner references, Leases, Events and RBAC. Manifests have none of the
      first four, and a dump needs kubectl get --show-managed-fields.
    </Notice>
  );
}
