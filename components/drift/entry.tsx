'use client';
import { ChevronRight } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { AcceptedNote } from '@/components/decide/accepted-note';
import { Adopt } from '@/components/decide/adopt';
import { SpecBesideStatus } from '@/components/fields/spec-beside-status';
import { Age } from '@/components/live/age';
import { useScreen } from '@/components/live/live-screen';
import { LoopStrip } from '@/components/loops/loop-strip';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { IncidentRow } from '@/components/overview/incident-row';
import { ObjectLink } from '@/components/ui/object-link';
import { DriftIcon } from '@/components/ui/severity-icon';
import { StateLabel } from '@/components/ui/state-label';
import { counted } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import type { DriftEntry } from '@/lib/views/drift/drift-view';
import { Declaration, GitOps } from './declaration';
import { DriftedField, HiddenField } from './field';
import { RestoreObject } from './restore';

export const Entry = memo(function Entry({ entryKey }: { entryKey: string }): ReactNode {
  const entry = useScreen(({ drift }) => drift?.entries[entryKey]);
  if (entry === undefined) return null;
  return (
    <article
      data-entry={entry.type}
      className="shrink-0 animate-appear divide-y overflow-hidden rounded-xl border bg-surface shadow-card"
    >
      {entry.type === 'incident' && <Incident {...entry} />}
      {entry.type === 'underway' && <Underway node={entry.node} />}
      {entry.type === 'drift' && <Drifted {...entry} />}
    </article>
  );
});

function Incident({ incident, chain }: Extract<DriftEntry, { type: 'incident' }>): ReactNode {
  return (
    <>
      <ul>
        <IncidentRow incident={incident} />
      </ul>
      {incident.accepted && (
        <div className="px-4 py-2.5">
          <AcceptedNote finding={incident.id} accepted={incident.accepted} />
        </div>
      )}
      {incident.loop && <LoopStrip loop={incident.loop} className="px-4 py-2.5" />}
      {chain.length > 1 && (
        <p
          aria-label="From symptom to cause"
          className="flex flex-wrap items-center gap-x-1.5 gap-y-1 px-4 py-2 text-xs"
        >
          {chain.map((node, index) => (
            <span key={node.id} className="inline-flex min-w-0 items-center gap-1.5">
              {index > 0 && <ChevronRight size={13} aria-hidden className="text-muted" />}
              <ObjectLink node={node} within={chain[0]?.namespace} />
              {node.presence !== 'present' && <StateLabel state={node.state} presence={node.presence} />}
            </span>
          ))}
        </p>
      )}
      <Gaps node={chain[0]} />
    </>
  );
}

function Underway({ node }: { node: Node }): ReactNode {
  return (
    <>
      <header className="flex items-center gap-3 px-4 py-3">
        <StateLabel state={node.state} className="text-xs" />
        <ObjectLink node={node} className="text-base" />
        <span className="min-w-0 flex-1 truncate text-muted">{node.reason}</span>
        {node.since !== undefined && (
          <span className="shrink-0 text-xs text-muted">
            for <Age time={node.since} />
          </span>
        )}
      </header>
      <Gaps node={node} />
    </>
  );
}

function Gaps({ node }: { node: Node | undefined }): ReactNode {
  return <SpecBesideStatus comparisons={node?.gaps?.map((gap) => ({ ...gap, isGap: true })) ?? []} />;
}

function Drifted({ node, report, moreFields }: Extract<DriftEntry, { type: 'drift' }>): ReactNode {
  const inspect = useLocation().with({ selected: node.id, tab: 'drift' });
  return (
    <>
      <header className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-3">
        <DriftIcon />
        <ObjectLink node={node} href={inspect} className="text-base" />
        <span className="ml-auto text-xs text-muted">
          <Declaration source={report.declaration} />
        </span>
        {report.gitOps && <GitOps status={report.gitOps} />}
      </header>
      {report.fields.length > 0 && <RestoreObject report={report} />}
      <Adopt report={report} />
      {report.fields.map((drift) => (
        <DriftedField key={drift.id} drift={drift} report={report} />
      ))}
      {report.ignored.map((difference) => (
        <HiddenField key={difference.field} difference={difference} />
      ))}
      {moreFields > 0 && (
        <AppLink href={inspect} className="block px-4 py-2 text-xs text-accent hover:underline">
          and {counted(moreFields, 'more field')}
        </AppLink>
      )}
    </>
  );
}
