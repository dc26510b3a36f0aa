'use client';
import type { ReactNode } from 'react';
import { ObjectLink } from '@/components/ui/object-link';
import { Section } from '@/components/ui/panel';
import type { HeldRole } from '@/lib/analysis/rbac/identity-report';
import type { ObjectAccess } from '@/lib/analysis/rbac/object-access';
import { ruleLines } from '@/lib/analysis/rbac/rule-lines';
import { unique } from '@/lib/k8s/collections';
import { counted, listed } from '@/lib/k8s/text';
import { Fold } from './fold';
import { NameLink } from './name-link';

const MOST_BINDINGS = 5;

type Props = { identity: NonNullable<ObjectAccess['identity']>; isSelf: boolean; within: string | null };

export function Identity({ identity: { node, roles, bypassesRbac }, isSelf, within }: Props): ReactNode {
  const stock = roles.filter((role) => role.stock);
  const given = roles.filter((role) => !role.stock);
  return (
    <Section title={isSelf ? 'What this identity can do' : 'What its pods can do'} className="[&_h3]:text-ink">
      <div className="space-y-2">
        {!isSelf && (
          <p className="flex items-center gap-1.5">
            <span className="shrink-0 text-muted">They run as</span> <ObjectLink node={node} within={within} />
          </p>
        )}
        {bypassesRbac && <p>Anything: the API server lets this group through without asking RBAC.</p>}
        {given.length === 0 && !bypassesRbac && (
          <p className="text-xs text-muted">No binding that can be seen gives it a role of its own.</p>
        )}
        <Roles roles={given} />
        {stock.length > 0 && (
          <Fold name="roles" label={`${counted(stock.length, 'role')} that Kubernetes gives to all`}>
            <Roles roles={stock} />
          </Fold>
        )}
      </div>
    </Section>
  );
}

function Roles({ roles }: { roles: HeldRole[] }): ReactNode {
  return roles.map((held) => <Role key={`${held.via[0]?.binding ?? ''} ${held.through ?? ''}`} held={held} />);
}

function Role({ held: { role, through, via, rules } }: { held: HeldRole }): ReactNode {
  const namespaces = unique(via.flatMap(({ namespace }) => namespace ?? []));
  const bindings = via.map(({ binding, namespace }) => (
    <p key={binding} className="text-2xs text-muted">
      <NameLink id={binding} />
      {namespaces.length > 1 && ` in ${namespace ?? ''}`} → <NameLink id={role} />
    </p>
  ));
  return (
    <div data-role={role} className="rounded-lg border text-xs wrap-anywhere">
      <div className="border-b px-3 py-2">
        <h4 className="font-medium">{namespaces.length > 0 ? `In ${listed(namespaces)}` : 'Cluster-wide'}</h4>
        {bindings.slice(0, MOST_BINDINGS)}
        {via.length > MOST_BINDINGS && (
          <Fold name={`bindings:${via[0]?.binding ?? ''}`} label={counted(via.length - MOST_BINDINGS, 'more binding')}>
            {bindings.slice(MOST_BINDINGS)}
          </Fold>
        )}
        {through !== undefined && (
          <p className="text-2xs text-muted">
            as one of <NameLink id={through} />
          </p>
        )}
      </div>
      <dl className="space-y-2.5 px-3 py-2">
        {ruleLines(rules).map(({ verbs, groups }) => (
          <div key={verbs}>
            <dt className="font-medium">{verbs}</dt>
            {groups.map(({ group, targets }) => (
              <dd key={group} className="mt-0.5 grid grid-cols-[7.5rem_1fr] gap-x-2 text-2xs">
                <span className="truncate text-muted" title={group}>
                  {group}
                </span>
                <span>{targets.join(', ')}</span>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </div>
  );
}
