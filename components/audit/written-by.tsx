import { UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { namesOf } from '@/lib/analysis/audit/names';
import { listed } from '@/lib/k8s/text';
import type { Attribution } from '@/lib/k8s/wire';

type Props = { managers?: readonly string[]; audit?: Attribution; emphasis?: string };

/** "by alice via kubectl-edit", or as much of that as is known. The most specific name is emphasized. */
export function WrittenBy({ managers = [], audit, emphasis = 'text-ink' }: Props): ReactNode {
  if (audit === undefined) {
    return (
      managers.length > 0 && (
        <>
          by <span className={emphasis}>{listed(managers)}</span>
        </>
      )
    );
  }
  return (
    <>
      by{' '}
      <span data-users title={explanationOf(audit)} className="font-semibold text-ink">
        <UserRound size={12} aria-hidden className="mr-0.5 inline align-[-0.125em] text-muted" />
        {namesOf(audit)}
      </span>
      {managers.length > 0 && ` via ${listed(managers)}`}
    </>
  );
}

function explanationOf({ users, orEarlier }: Attribution): string {
  const names = users.map(({ name, as }) => (as === undefined ? name : `${name}, impersonating ${as}`));
  return [
    `From the audit log: ${names.join('; ')}.`,
    users.length > 1 && 'A request by each of them fits.',
    orEarlier && 'It may also have been written before the part of the log that is known.',
  ]
    .filter(Boolean)
    .join(' ');
}
