'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { usePolled } from '@/components/live/use-polled';
import { Section } from '@/components/ui/panel';
import { formatCpu, formatMemory } from '@/lib/k8s/quantity';
import { counted } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import type { Meter, Usage } from '@/lib/views/usage';

/** Metrics Server samples every 15 seconds. */
const REFRESH_MS = 10_000;
const NEAR_LIMIT = 0.9;

export function UsageSection({ node }: { node: Node }): ReactNode {
  const { data, error } = usePolled<Usage>('usage', { id: node.id }, REFRESH_MS);
  if (data === undefined || error) return null;
  if (data.status === 'unmeasured') {
    return (
      data.reason && (
        <p className="px-4 py-2 text-xs text-muted wrap-anywhere">No CPU or memory figures. {data.reason}</p>
      )
    );
  }
  const { pods, rows } = data;
  const part = pods && pods.measured < pods.running ? `${pods.measured} of ` : '';
  const limitWord = pods ? 'limit' : 'allocatable';
  return (
    <Section
      title="CPU and memory"
      aside={pods && node.kind !== 'Pod' && `summed over ${part}${counted(pods.running, 'pod')}`}
    >
      <ul className="space-y-2.5">
        {rows.map(({ name, cpu, memory }) => (
          <li key={name}>
            {rows.length > 1 && <p className="mb-0.5 truncate text-xs font-medium">{name}</p>}
            <div className="grid grid-cols-2 gap-4">
              <Gauge label="CPU" of={name} meter={cpu} format={formatCpu} limitWord={limitWord} />
              <Gauge label="Memory" of={name} meter={memory} format={formatMemory} limitWord={limitWord} />
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

type GaugeProps = { label: string; of: string; meter: Meter; format: (value: number) => string; limitWord: string };

/** The bar ends at the limit, and a tick marks the request. Using more than the request is no fault. */
function Gauge({ label, of, meter: { used, request, limit }, format, limitWord }: GaugeProps): ReactNode {
  const end = Math.max(used, limit ?? (request ?? 0) * 1.25);
  const isNearLimit = limit !== undefined && used >= NEAR_LIMIT * limit;
  const bound = limit ?? request;
  const bounds = [request && `request ${format(request)}`, limit ? `${limitWord} ${format(limit)}` : 'no limit'];
  return (
    <div role="group" aria-label={`${label} of ${of}`} className={isNearLimit ? 'tone-progressing' : 'tone-wire'}>
      <p className="flex items-baseline gap-1.5 text-xs tabular-nums">
        <span className="text-muted">{label}</span>
        <span className={clsx('font-semibold', isNearLimit && 'text-tone')}>{format(used)}</span>
        {bound !== undefined && (
          <span className={clsx('ml-auto truncate text-2xs', isNearLimit ? 'text-tone' : 'text-muted')}>
            {Math.round((100 * used) / bound)}%{limitWord === 'limit' && ` of ${limit ? 'limit' : 'request'}`}
          </span>
        )}
      </p>
      <div aria-hidden className="relative my-1 h-1.5 rounded-full bg-sunken">
        {bound !== undefined && (
          <div className="h-full min-w-0.5 rounded-full bg-tone" style={{ width: `${(100 * used) / end}%` }} />
        )}
        {request !== undefined && (
          <div className="absolute -inset-y-0.5 w-px bg-ink" style={{ left: `${(100 * request) / end}%` }} />
        )}
      </div>
      <p className="text-2xs text-muted">{bounds.filter(Boolean).join(' · ')}</p>
    </div>
  );
}
