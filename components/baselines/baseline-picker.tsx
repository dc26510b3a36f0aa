'use client';
import { useQuery } from '@tanstack/react-query';
import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { getJson } from '@/components/live/api';
import { useLocation } from '@/components/navigation/use-location';
import { Picker } from '@/components/ui/picker';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { BASELINES } from './requests';

const DECLARATIONS = { value: '', label: 'From declarations' };

/** Chooses what drift is measured from. */
export function BaselinePicker(): ReactNode {
  const location = useLocation();
  const url = location.to(BASELINES, { at: undefined });
  const { data, isError, refetch } = useQuery({
    queryKey: ['baselines', url],
    queryFn: ({ signal }) => getJson<{ baselines: BaselineInfo[] }>(url, signal),
    enabled: false,
  });
  const name = location.get('baseline');
  const saved = (data?.baselines ?? []).map((each) => ({ value: each.name, label: `From ${each.name}` }));
  return (
    <Picker
      label="Baseline"
      icon={Flag}
      current={name === undefined ? DECLARATIONS : { value: name, label: `From ${name}` }}
      options={data || isError ? [DECLARATIONS, ...saved] : undefined}
      onOpen={() => void refetch()}
      onPick={(value) => location.go(location.with({ baseline: value || undefined }))}
    />
  );
}
