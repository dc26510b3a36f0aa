'use client';
import { Popover } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { send } from '@/components/live/send';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON, MAIN_BUTTON } from '@/components/ui/button';
import { PopoverPanel } from '@/components/ui/floating';
import { formatTime } from '@/lib/k8s/text';

export const ACCEPTANCES = '/api/v1/acceptances';

const HOUR_MS = 3_600_000;
const ENDS = { '1 hour': 1, '1 day': 24, '1 week': 7 * 24, '30 days': 30 * 24, '90 days': 90 * 24, 'No end': 0 };
type End = keyof typeof ENDS;
const FIELD = 'h-7 rounded-md border bg-canvas px-2 text-xs placeholder:text-muted';

/** `findings` are ids. `onDone` lets a page that the stream does not update refresh itself. */
type Props = { findings: readonly string[]; onDone?: () => void };

export function Accept({ findings, onDone }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (useLocation().get('at') !== undefined) return null;
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger className={`${BUTTON} relative text-ink`}>Accept…</Popover.Trigger>
      <PopoverPanel label="Accept" className="w-80 p-3">
        <Form
          findings={findings}
          onDone={() => {
            setOpen(false);
            onDone?.();
          }}
        />
      </PopoverPanel>
    </Popover.Root>
  );
}

function Form({ findings, onDone }: Required<Props>): ReactNode {
  const location = useLocation();
  const [reason, setReason] = useState('');
  const [end, setEnd] = useState<End>('1 week');
  const [refusal, setRefusal] = useState<string>();
  const [isSaving, setSaving] = useState(false);
  const save = async (): Promise<void> => {
    const until = ENDS[end] > 0 ? formatTime(Math.floor(Date.now() / 1000) * 1000 + ENDS[end] * HOUR_MS) : undefined;
    const url = location.to(ACCEPTANCES, { baseline: location.get('baseline') });
    setSaving(true);
    const refused = (await Promise.all(findings.map((finding) => send('POST', url, { finding, reason, until })))).find(
      Boolean,
    );
    setSaving(false);
    setRefusal(refused?.message);
    if (!refused) onDone();
  };
  return (
    <form
      className="space-y-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        void save();
      }}
    >
      <label className="grid gap-1 text-xs font-medium">
        Reason
        <input
          required
          pattern=".*\S.*"
          maxLength={500}
          placeholder="Scaled up for the sale"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
          className={`${FIELD} font-normal`}
        />
      </label>
      <p className="text-xs text-muted">
        It needs no attention and fails no check until the time ends or its value changes. The cluster is untouched.
      </p>
      <div className="flex items-center justify-between gap-2">
        <label className="flex items-center gap-2 text-xs font-medium">
          For
          <select value={end} onChange={({ target }) => setEnd(target.value as End)} className={`${FIELD} font-normal`}>
            {Object.keys(ENDS).map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </label>
        <button type="submit" disabled={isSaving} className={MAIN_BUTTON}>
          {isSaving ? 'Saving…' : 'Accept'}
        </button>
      </div>
      {refusal && (
        <p role="alert" className="text-xs text-degraded wrap-anywhere">
          {refusal}
        </p>
      )}
    </form>
  );
}
