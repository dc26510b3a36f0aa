'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { useId, useRef, useState, type ReactNode } from 'react';
import { getJson } from '@/components/live/api';
import { useLocation } from '@/components/navigation/use-location';
import { useDelayed } from '@/components/ui/use-delayed';
import { spell } from '@/lib/analysis/posture/network/spell';
import { parseId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import type { SearchResults } from '@/lib/views/search';

export const INPUT = 'h-7 min-w-0 rounded-md border bg-canvas px-2 text-xs text-ink placeholder:text-muted';
const TYPING_PAUSE_MS = 200;

type Props = { label: string; name: string; placeholder: string; takesService?: boolean };

/** One end of a connection. It suggests the objects that match what is typed. */
export function EndInput({ label, name, placeholder, takesService = false }: Props): ReactNode {
  const location = useLocation();
  const listId = useId();
  const input = useRef<HTMLInputElement>(null);
  const [q, setQ] = useState('');
  const suggest = useDelayed(() => setQ(input.current?.value.replaceAll('/', ' ').trim() ?? ''), TYPING_PAUSE_MS);
  const url = location.to('/api/v1/search', { q });
  const { data } = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => getJson<SearchResults>(url, signal),
    enabled: q !== '',
    placeholderData: keepPreviousData,
  });
  const ends = (data?.results ?? []).filter(({ node }) =>
    parseId(node.id).kindKey === SERVICE
      ? takesService
      : /^(Pod|Deployment|StatefulSet|DaemonSet|CronJob|Job|Rollout)$/.test(node.kind),
  );
  return (
    <label className="flex min-w-[min(100%,22rem)] flex-1 items-center gap-2 text-xs text-muted">
      {label}
      <input
        ref={input}
        name={name}
        list={listId}
        required
        autoComplete="off"
        spellCheck={false}
        placeholder={placeholder}
        defaultValue={location.get(name)}
        onChange={suggest.restart}
        className={clsx(INPUT, 'grow')}
      />
      <datalist id={listId}>
        {ends.map(({ node }) => (
          <option key={node.id} value={spell(node.id)} />
        ))}
      </datalist>
    </label>
  );
}
