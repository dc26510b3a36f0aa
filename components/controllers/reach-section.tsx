'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Section } from '@/components/ui/panel';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { ControllerReach } from '@/lib/analysis/controllers/types';
import { nameWithKind, splitKindKey } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';

const CELL = 'py-0.5 pr-3 align-top wrap-anywhere last:pr-0';

/** What RBAC lets a controller write, beside what it has been seen to write. */
export function ReachSection({ reach }: { reach: ControllerReach | undefined }): ReactNode {
  const location = useLocation();
  const used = reach?.rights.filter(({ seen }) => seen.length > 0).length;
  return (
    <Section
      title="What RBAC lets it write"
      aside={reach && reach.rights.length > 0 && `${used ?? 0} of ${reach.rights.length} seen in use`}
      className="min-w-0 pl-9 @5xl:pl-4"
    >
      {reach === undefined && <p className="text-muted">Its identity is not known, so neither are its rights.</p>}
      {reach?.risks.map(({ risk, binding }) => (
        <p key={risk} className="flex gap-1.5">
          <SeverityIcon severity="info" size={13} className="mt-1" />
          <span>
            It may {risk}, by{' '}
            <AppLink href={location.with({ selected: binding })} className="text-accent underline">
              {nameWithKind(binding)}
            </AppLink>
          </span>
        </p>
      ))}
      {reach?.caveat !== undefined && <p className="text-muted">{reach.caveat}</p>}
      {reach?.rights.length === 0 && reach.caveat === undefined && <p className="text-muted">Nothing.</p>}
      {reach && reach.rights.length > 0 && (
        <table className="mt-1 w-full table-fixed">
          <thead>
            <tr className="text-left text-2xs text-muted *:font-medium">
              <th className="w-[38%]">Resource</th>
              <th className="w-[26%]">Verbs</th>
              <th>Where</th>
              <th>Seen to write</th>
            </tr>
          </thead>
          <tbody className="divide-y">
            {reach.rights.map(({ resource, verbs, namespaces, names, bindings, seen }, index) => (
              <tr key={index} className={clsx(seen.length === 0 && 'text-muted')}>
                <td className={CELL}>
                  <AppLink
                    href={location.with({ selected: bindings[0] })}
                    title={`By ${listed(bindings.map(nameWithKind))}`}
                    className="hover:underline"
                  >
                    {resource}
                  </AppLink>
                  {names && ` named ${listed(names)}`}
                </td>
                <td className={CELL}>{verbs.join(', ')}</td>
                <td className={CELL}>{namespaces === null ? 'everywhere' : listed(namespaces)}</td>
                <td className={CELL}>{listed(seen.map((kind) => splitKindKey(kind).kind)) || 'not seen'}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Section>
  );
}
