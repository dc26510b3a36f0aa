'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { parseId, type ObjectId } from '@/lib/k8s/identity';

/** A binding, role or group within a sentence. It opens on its first tab, which has a role's rules. */
export function NameLink({ id }: { id: ObjectId }): ReactNode {
  const { kind, name } = parseId(id);
  return (
    <AppLink href={useLocation().with({ selected: id, tab: undefined, unfold: undefined })} className="group/link">
      {kind} <span className="text-accent group-hover/link:underline">{name}</span>
    </AppLink>
  );
}
