'use client';
import type { ReactNode } from 'react';
import { ObjectLink } from '@/components/ui/object-link';
import { Section } from '@/components/ui/panel';
import { StateLabel } from '@/components/ui/state-label';
import type { Writer } from '@/lib/analysis/rbac/object-access';
import { Fold } from './fold';
import { NameLink } from './name-link';

const FIRST_SHOWN = 10;

type Props = { writers: Writer[]; within: string | null };

export function Writers({ name, title, writers, within }: Props & { name: string; title: string }): ReactNode {
  const own = writers.filter(({ kubernetesOwn }) => kubernetesOwn);
  const others = writers.filter(({ kubernetesOwn }) => !kubernetesOwn);
  const rest = others.slice(FIRST_SHOWN);
  return (
    <Section
      title={title}
      aside={writers.length > 1 && writers.length.toLocaleString('en-US')}
      className="[&_h3]:text-ink"
    >
      <div className="space-y-2">
        {others.length > 0 ? (
          <List writers={others.slice(0, FIRST_SHOWN)} within={within} />
        ) : (
          <p className="text-xs text-muted">
            No binding that can be seen allows this{own.length > 0 && ', except to Kubernetes itself'}.
          </p>
        )}
        {rest.length > 0 && (
          <Fold name={`${name}-rest`} label={`${rest.length.toLocaleString('en-US')} more`}>
            <List writers={rest} within={within} />
          </Fold>
        )}
        {own.length > 0 && (
          <Fold name={name} label={`${own.length} of Kubernetes’ own identities`}>
            <List writers={own} within={within} />
          </Fold>
        )}
      </div>
    </Section>
  );
}

function List({ writers, within }: Props): ReactNode {
  return (
    <ul className="space-y-2">
      {writers.map(({ id, node, kubernetesOwn, can, via }) => (
        <li key={id} data-subject={id}>
          <div className="flex items-center justify-between gap-2">
            <ObjectLink node={node} within={within} />
            {node.presence === 'missing' && !kubernetesOwn && (
              <StateLabel state={node.state} presence="missing" className="text-2xs" />
            )}
          </div>
          <p className="pl-5 text-xs">{can.join(', ')}</p>
          {via.map(({ binding, role }) => (
            <p key={binding} className="pl-5 text-2xs text-muted wrap-anywhere">
              <NameLink id={binding} /> → <NameLink id={role} />
            </p>
          ))}
        </li>
      ))}
    </ul>
  );
}
