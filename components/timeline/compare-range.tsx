'use client';
import { useEffect, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { fullName, isObjectId, parseId } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import type { Range } from './times';

/** Opens the Compare page on the two ends of the range. A link with `show=compare` goes there at once. */
export function CompareRange({ range }: { range: Range }): ReactNode {
  const location = useLocation();
  const object = [location.get('object') ?? ''].find(isObjectId);
  const href = location.to('/compare', {
    at: undefined,
    namespace: location.namespace ?? (object && parseId(object).namespace) ?? undefined,
    left: `at=${formatTime(range.from) ?? ''}`,
    right: range.to === undefined ? undefined : `at=${formatTime(range.to) ?? ''}`,
    q: object === undefined ? location.get('category') : fullName(object),
  });
  const isRedirected = location.get('show') === 'compare';
  useEffect(() => {
    if (isRedirected) location.go(href, { replace: true });
  }, [isRedirected, href, location]);
  return (
    <AppLink href={href} title="What differs between the two ends of the range" className={BUTTON}>
      Compare
    </AppLink>
  );
}
