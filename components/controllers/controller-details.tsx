'use client';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Inferred } from '@/components/ui/inferred';
import { ObjectLink } from '@/components/ui/object-link';
import { Section } from '@/components/ui/panel';
import { StateLabel } from '@/components/ui/state-label';
import type { ControllerDetail, ControllerSummary, Evidence } from '@/lib/analysis/controllers/types';
import { splitKindKey } from '@/lib/k8s/identity';
import { counted, listed } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import { LivenessLabel } from './liveness-label';
import { ReachSection } from './reach-section';

const EVIDENCE: Record<Evidence, string> = {
  managers: 'managedFields',
  owners: 'owner references',
  leases: 'Leases',
  events: 'Events',
  rbac: 'RBAC',
  pods: 'its pods',
  kind: 'the kinds that are here',
};
const LINE = 'flex min-w-0 flex-wrap items-center gap-x-2';

export function ControllerDetails({ row }: { row: ControllerSummary }): ReactNode {
  const detail = useScreen(({ controllers }) => controllers?.detail);
  return (
    <div className="border-t bg-canvas text-xs leading-5">
      <Facts row={row} />
      <div className="grid border-t @5xl:grid-cols-2 @5xl:divide-x">
        <Writes row={row} fields={detail?.fields} />
        {detail && <ReachSection reach={detail.reach} />}
      </div>
    </div>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-muted">{label}</dt>
      <dd className="min-w-0 wrap-anywhere">{children}</dd>
    </>
  );
}

function Links({ nodes, children }: { nodes: Node[]; children?: ReactNode }): ReactNode {
  return (
    <span className={LINE}>
      {nodes.map((node) => (
        <ObjectLink key={node.id} node={node} className="mr-1" />
      ))}
      {children}
    </span>
  );
}

function Facts({ row }: { row: ControllerSummary }): ReactNode {
  const location = useLocation();
  const { liveness, workloads, identity, leases, definitions, diverging, loops, managers, writesPerMinute } = row;
  return (
    <dl className="grid grid-cols-[6rem_minmax(0,1fr)] gap-x-3 gap-y-1 py-3 pr-4 pl-9">
      <Fact label="Liveness">
        <span className={LINE}>
          <LivenessLabel liveness={liveness} />
          {liveness.evidence}
        </span>
      </Fact>
      <Fact label="Runs in">
        {workloads.length > 0 ? (
          <Links nodes={workloads}>
            <Inferred />
            <span className="text-muted">{row.workloadEvidence}</span>
          </Links>
        ) : row.process === undefined ? (
          'No workload here matches it. It may run outside the cluster.'
        ) : (
          `${row.process}, which has no pod that can be seen`
        )}
      </Fact>
      {identity && (
        <Fact label="Runs as">
          <Links nodes={[identity]}>
            <Inferred />
          </Links>
        </Fact>
      )}
      {leases.length > 0 && (
        <Fact label="Leases">
          <Links nodes={leases} />
        </Fact>
      )}
      {definitions.length > 0 && (
        <Fact label="Operates">
          <span className={LINE}>
            {definitions.map(({ id, name }) => (
              <AppLink key={id} href={location.with({ selected: id })} className="mr-1 text-accent hover:underline">
                {name}
              </AppLink>
            ))}
          </span>
        </Fact>
      )}
      {diverging.total > 0 && (
        <Fact label="Diverging">
          {diverging.worst.map((node) => (
            <Links key={node.id} nodes={[node]}>
              <StateLabel state={node.state} />
              <span className="text-muted">{node.reason}</span>
            </Links>
          ))}
          {diverging.total > diverging.worst.length && `and ${diverging.total - diverging.worst.length} more`}
        </Fact>
      )}
      {loops.length > 0 && (
        <Fact label="Loops">
          {loops.map(({ object, message }) => (
            <Links key={message} nodes={[object]}>
              {message}
            </Links>
          ))}
        </Fact>
      )}
      <Fact label="Write rate">
        {writesPerMinute === undefined
          ? 'Not known: no write has been watched.'
          : `${counted(writesPerMinute, 'write')} a minute, over up to 5 minutes`}
      </Fact>
      <Fact label="Found from">
        {listed(
          row.foundBy.map((each) => EVIDENCE[each]),
          6,
        )}
        {managers.length > 0 && `. It writes as ${listed(managers, 6)}`}
      </Fact>
    </dl>
  );
}

function Writes({ row, fields }: { row: ControllerSummary; fields?: ControllerDetail['fields'] }): ReactNode {
  const location = useLocation();
  return (
    <Section title="What it writes" aside="Fields are from a few objects of each kind" className="min-w-0 pl-9">
      {row.writes.length === 0 && <p className="text-muted">No object here has a field of its writing.</p>}
      <ul className="space-y-2">
        {row.writes.map(({ kind, objects, parts, inferred }) => (
          <li key={kind}>
            <p className={LINE}>
              <AppLink
                href={location.to('/hierarchy', { kind, namespace: location.namespace })}
                title={kind}
                className="font-medium hover:underline"
              >
                {counted(objects, splitKindKey(kind).kind)}
              </AppLink>
              <span className="text-muted">{parts.join(', ')}</span>
              {inferred && <Inferred />}
              {fields?.[kind]?.examples.slice(0, 2).map(({ id, name }) => (
                <AppLink
                  key={id}
                  href={location.with({ selected: id })}
                  className="max-w-48 truncate text-accent hover:underline"
                >
                  {name}
                </AppLink>
              ))}
            </p>
            <p className="font-mono text-2xs text-muted wrap-anywhere">{fields?.[kind]?.paths.join(', ')}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
