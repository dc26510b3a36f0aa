'use client';
import { BadgeCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { send } from '@/components/live/send';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import type { Accepted } from '@/lib/k8s/wire';
import { ACCEPTANCES } from './accept';

type Props = { finding: string; accepted: Accepted; onDone?: () => void };

/** Who accepted a finding, why, and until when. */
export function AcceptedNote({ finding, accepted: { reason, by, until, at }, onDone }: Props): ReactNode {
  const location = useLocation();
  const [refusal, setRefusal] = useState<string>();
  const withdraw = async (): Promise<void> => {
    setRefusal((await send('DELETE', location.to(ACCEPTANCES, { finding })))?.message);
    onDone?.();
  };
  return (
    <div data-accepted className="relative flex items-start gap-2 text-xs">
      <BadgeCheck size={15} aria-hidden className="mt-px shrink-0 text-muted" />
      <div className="min-w-0 grow wrap-anywhere">
        <p className="font-medium">{reason}</p>
        <p className="text-muted">
          Accepted{by !== undefined && ` by ${by}`}
          {at === undefined && ' in driftmap.yaml'}
          {until === undefined ? ', with no end' : ` until ${shown(until)}`}
        </p>
        {refusal && (
          <p role="alert" className="text-degraded">
            {refusal}
          </p>
        )}
      </div>
      {at !== undefined && <Button onClick={() => void withdraw()}>Withdraw</Button>}
    </div>
  );
}

/** A date without a time is shown as that day in every time zone. */
function shown(until: string): string {
  const format = until.includes('T') ? ({ timeStyle: 'short' } as const) : { timeZone: 'UTC' };
  return new Date(until).toLocaleString(undefined, { dateStyle: 'medium', ...format });
}
