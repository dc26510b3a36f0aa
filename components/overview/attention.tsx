'use client';
import clsx from 'clsx';
import { CircleCheck, CircleDashed } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSourceStatus } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { ObjectLink } from '@/components/ui/object-link';
import { Panel } from '@/components/ui/panel';
import { StateLabel } from '@/components/ui/state-label';
import { totalOf, type StateCounts } from '@/lib/k8s/state-counts';
import { counted, listed } from '@/lib/k8s/text';
import { STATES } from '@/lib/k8s/vocabulary';
import type { Overview } from '@/lib/views/overview';
import type { Light } from '@/lib/views/source-status';
import { IncidentRow } from './incident-row';

/** Having found nothing is good news only when everything was seen. */
const QUIET_TITLES: Partial<Record<Light, string>> = {
  syncing: 'Nothing so far. Some kinds are still being listed.',
  stale: 'Nothing needed attention when the cluster was last seen.',
  partial: 'Nothing needs attention among the kinds that can be seen.',
};

export function Attention({ overview }: { overview: Overview }): ReactNode {
  const location = useLocation();
  const { incidents, incidentTotal, acceptedTotal, progressing, counts } = overview;
  return (
    <Panel
      title="Needs attention"
      aside={
        <span className="flex gap-3">
          {incidentTotal > 0 && counted(incidentTotal, 'cause')}
          {acceptedTotal > 0 && (
            <AppLink
              href={location.to('/drift', { show: 'accepted', namespace: location.get('namespace') })}
              className="text-accent hover:underline"
            >
              {acceptedTotal.toLocaleString('en-US')} accepted
            </AppLink>
          )}
        </span>
      }
    >
      <ul className="divide-y">
        {incidents.length === 0 && <Quiet counts={counts} />}
        {incidents.map((incident) => (
          <IncidentRow key={incident.id} incident={incident} />
        ))}
        {incidentTotal > incidents.length && (
          <li className="px-4 py-2.5 text-muted">
            {incidentTotal - incidents.length} more. Choose a namespace to narrow the list.
          </li>
        )}
        {progressing.map((node) => (
          <li key={node.id} className="flex items-center gap-3 px-4 py-2.5">
            <StateLabel state={node.state} className="text-xs" />
            <ObjectLink node={node} href={location.toObject(node.id)} />
            <span className="min-w-0 flex-1 truncate text-muted">{node.reason}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Quiet({ counts }: { counts: StateCounts }): ReactNode {
  const status = useSourceStatus();
  const caveat = QUIET_TITLES[status?.light ?? 'syncing'];
  const title = status?.limits ? 'Nothing that you may see needs attention.' : 'Nothing needs attention.';
  const isGood = caveat === undefined && counts.converged !== undefined;
  const Icon = isGood ? CircleCheck : CircleDashed;
  const states = STATES.flatMap((state) =>
    counts[state] ? [`${counts[state].toLocaleString('en-US')} ${state}`] : [],
  );
  return (
    <li className="flex items-center gap-3 px-4 py-4">
      <Icon
        size={26}
        strokeWidth={1.75}
        aria-hidden
        className={clsx('shrink-0', isGood ? 'text-converged' : 'text-muted')}
      />
      <div>
        <p className="text-base font-medium">{caveat ?? title}</p>
        <p className="text-muted">
          {states.length === 0
            ? 'No objects are known here.'
            : `${counted(totalOf(counts), 'object')}: ${listed(states, STATES.length)}.`}
        </p>
      </div>
    </li>
  );
}
