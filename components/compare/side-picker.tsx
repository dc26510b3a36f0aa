'use client';
import { useQuery } from '@tanstack/react-query';
import { Clock, Flag, Folder, Hexagon } from 'lucide-react';
import type { ReactNode } from 'react';
import { BASELINES } from '@/components/baselines/requests';
import { getJson } from '@/components/live/api';
import { useSourceStatus } from '@/components/live/live-screen';
import { useClusters } from '@/components/live/use-clusters';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { localInputOf, parseTime, REACHES } from '@/components/timeline/times';
import { Picker } from '@/components/ui/picker';
import type { Side } from '@/lib/analysis/diff/side';
import type { JsonAnswers } from '@/lib/api/answers';
import { durationOf } from '@/lib/k8s/duration';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';

type Option = { value: string; label: string };
type Lists = Partial<JsonAnswers['namespaces'] & JsonAnswers['baselines']>;
type Props = { name: 'Left' | 'Right'; side: Side; onChange: (side: Side) => void };

const NOW = { value: 'at=now', label: 'Now' };
const EXACT = { value: 'exact', label: 'At a time' };
const ago = (reach: string): Option => ({ value: `at=${reach}`, label: `${reach} ago` });
const saved = (name: string): Option => ({ value: `baseline=${name}`, label: `Baseline ${name}` });

/** Chooses one side's cluster, namespace, and moment or baseline. */
export function SidePicker({ name, side, onChange }: Props): ReactNode {
  const location = useLocation();
  const status = useSourceStatus();
  const clusters = useClusters().data?.clusters ?? [];
  const cluster = side.context ?? location.get('cluster');
  const namespaces = useList(hrefOf('/api/v1/namespaces', { cluster }));
  const baselines = useList(hrefOf(BASELINES, { cluster }));
  const context = side.context ?? status?.source.name ?? '…';
  const isRelative = durationOf(side.at ?? '') > 0;
  const time = isRelative ? undefined : parseTime(side.at);
  const past = status?.history ? [...Object.keys(REACHES).map(ago), EXACT] : [];
  const moment = isRelative ? ago(side.at ?? '') : time === undefined ? NOW : EXACT;
  const pickTime = (value: string): void => {
    const [key, text] = value.split('=');
    if (key === 'baseline') onChange({ ...side, baseline: text, at: undefined });
    else onChange({ ...side, baseline: undefined, at: text ?? formatTime(time ?? status?.history?.from) });
  };
  const commit = ({ value, defaultValue }: HTMLInputElement): void => {
    const typed = parseTime(value);
    if (typed !== undefined && typed !== parseTime(defaultValue)) onChange({ ...side, at: formatTime(typed) });
  };
  return (
    <div
      role="group"
      aria-label={`${name} side`}
      className="flex min-w-0 flex-wrap items-center rounded-lg border bg-canvas px-1"
    >
      <span className="px-2 text-xs font-semibold text-muted">{name}</span>
      {(clusters.length > 1 || side.context !== undefined) && (
        <Picker
          label="Cluster"
          icon={Hexagon}
          current={{ value: context, label: context }}
          options={clusters.map((each) => ({ value: each, label: each }))}
          onPick={(value) => onChange({ ...side, context: value })}
        />
      )}
      <Picker
        label="Namespace"
        icon={Folder}
        current={namespaceOption(side.namespace ?? '')}
        options={
          namespaces.isLoading
            ? undefined
            : ['', ...(namespaces.data?.namespaces ?? []), CLUSTER_SCOPE].map(namespaceOption)
        }
        onOpen={namespaces.load}
        onPick={(value) => onChange({ ...side, namespace: value || undefined })}
      />
      <Picker
        label="Time or baseline"
        icon={side.baseline === undefined ? Clock : Flag}
        current={side.baseline === undefined ? moment : saved(side.baseline)}
        options={[NOW, ...past, ...(baselines.data?.baselines ?? []).map((each) => saved(each.name))]}
        onOpen={baselines.load}
        onPick={pickTime}
      />
      {time !== undefined && (
        <input
          key={time}
          type="datetime-local"
          step={1}
          aria-label="Time"
          // The value is set in the browser, because the server does not know the browser's time zone.
          ref={(input) => {
            if (input) input.defaultValue = localInputOf(time);
          }}
          onBlur={({ currentTarget }) => commit(currentTarget)}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
          className="h-6 rounded-md border bg-surface px-2 text-xs tabular-nums"
        />
      )}
    </div>
  );
}

function namespaceOption(value: string): Option {
  return { value, label: value === CLUSTER_SCOPE ? 'Cluster-scoped' : value || 'All namespaces' };
}

/** A list of options, fetched each time its picker opens. */
function useList(url: string): { data?: Lists; isLoading: boolean; load: () => void } {
  const { data, isPending, refetch } = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => getJson<Lists>(url, signal),
    enabled: false,
  });
  return { data, isLoading: isPending, load: () => void refetch() };
}
