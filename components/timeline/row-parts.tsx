'use client';
import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Button, IconButton } from '@/components/ui/button';
import { KindIcon } from '@/components/ui/kind-icon';
import { Notice } from '@/components/ui/notice';
import { StateLabel } from '@/components/ui/state-label';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import type { Category } from '@/lib/k8s/vocabulary';
import type { ComparedObject } from '@/lib/views/timeline/timeline';
import { clockOf, momentOf } from './times';
import type { Pages } from './use-history';

type SubjectProps = { object: ObjectId; category: Category; at: number; within?: string | null };

/** An object, as a link to the map around it at a moment. */
export function Subject({ object, category, at, within }: SubjectProps): ReactNode {
  const location = useLocation();
  const { kind, namespace, name } = parseId(object);
  const home = namespace === null || namespace === (within ?? location.namespace) ? '' : `${namespace}/`;
  return (
    <AppLink
      href={location.to('/map', { focus: object, selected: object, tab: location.get('tab'), at: formatTime(at) })}
      title={`Show ${name} on the map as it was on ${momentOf(at)}`}
      className="group/link inline-flex max-w-full min-w-0 items-center gap-1.5"
    >
      <KindIcon kind={kind} category={category} />
      <span className="truncate text-muted">
        {kind} {home}
        <span className="font-medium text-ink group-hover/link:underline">{name}</span>
      </span>
    </AppLink>
  );
}

export function Clock({ at }: { at: number }): ReactNode {
  return (
    <time title={new Date(at).toString()} className="w-13 shrink-0 leading-5 text-muted tabular-nums">
      {clockOf(at)}
    </time>
  );
}

/** Renders nothing unless the state changed. */
export function Transition({ before, after }: ComparedObject['state']): ReactNode {
  if (after === undefined || after === 'static' || before === after) return null;
  return (
    <span data-transition className="ml-auto flex shrink-0 items-center gap-1.5 text-muted">
      {before !== undefined && before !== 'static' && <>{before} →</>} <StateLabel state={after} />
    </span>
  );
}

export function Expander({
  label,
  isOpen,
  onToggle,
}: {
  label: string;
  isOpen: boolean;
  onToggle: () => void;
}): ReactNode {
  return (
    <IconButton
      icon={ChevronRight}
      label={label}
      aria-expanded={isOpen}
      onClick={onToggle}
      className={clsx('-my-1', isOpen && 'rotate-90')}
    />
  );
}

/** The loading or error placeholder for a paged list. */
export function NoPages({ error }: { error: Error | null }): ReactNode {
  return error ? <Notice title="History cannot be shown">{error.message}</Notice> : <Waiting />;
}

export function MorePages({ query, label }: { query: Pages<unknown>; label: string }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <div className="border-t p-2 text-center">
      <Button disabled={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
        {label}
      </Button>
    </div>
  );
}
