'use client';
import { useRouter } from 'next/navigation';
import { useEffect, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { fullName, isObjectId, parseId } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import type { Span } from './times';

/** Opens the Compare page on the two ends of the range. A link with `show=compare` goes there at once. */
export function CompareRange({ span, isOpenEnded }: { span: Span; isOpenEnded: boolean }): ReactNode {
  const location = useLocation();
  const router = useRouter();
  const object = [location.get('object') ?? ''].find(isObjectId);
  const href = location.to('/compare', {
    at: undefined,
    namespace: location.namespace ?? (object && parseId(object).namespace) ?? undefined,
    left: `at=${formatTime(span.from) ?? ''}`,
    right: isOpenEnded ? undefined : `at=${formatTime(span.to) ?? ''}`,
    q: object === undefined ? location.get('category') : fullName(object),
  });
  const isRedirected = location.get('show') === 'compare';
  useEffect(() => {
    if (isRedirected) router.replace(href);
  }, [isRedirected, href, router]);
  return (
    <AppLink href={href} title="What differs between the two ends of the range" className={BUTTON}>
      Compare
    </AppLink>
  );
}
