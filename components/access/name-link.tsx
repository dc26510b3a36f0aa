'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { parseId, type ObjectId } from '@/lib/k8s/identity';

/** A link to a binding, role or group. It opens the inspector's first tab, which shows a role's rules. */
export function NameLink({ id }: { id: ObjectId }): ReactNode {
  const { kind, name } = parseId(id);
  return (
    <AppLink href={useLocation().with({ selected: id, tab: undefined, unfold: undefined })} className="group/link">
      {kind} <span className="text-accent group-hover/link:underline">{name}</span>
    </AppLink>
  );
}
