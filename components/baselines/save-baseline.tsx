'use client';
import { Popover } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useSourceStatus } from '@/components/live/live-screen';
import { send } from '@/components/live/send';
import { useLocation } from '@/components/navigation/use-location';
import { Button, BUTTON } from '@/components/ui/button';
import { PopoverPanel } from '@/components/ui/floating';
import { baselineNameSchema, NAME_RULE } from '@/lib/analysis/drift/baselines/name';
import type { ErrorBody } from '@/lib/api/answers';
import { BASELINES } from './requests';

export function SaveBaseline(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const isLimited = useSourceStatus()?.limits !== undefined;
  // A baseline captures the whole cluster now, so saving is not offered on a past moment or to a limited viewer.
  if (useLocation().get('at') !== undefined || isLimited) return null;
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger className={BUTTON}>Save baseline</Popover.Trigger>
      <PopoverPanel label="Save baseline" align="start" className="w-80 p-3">
        <Form onSaved={() => setOpen(false)} />
      </PopoverPanel>
    </Popover.Root>
  );
}

function Form({ onSaved }: { onSaved: () => void }): ReactNode {
  const location = useLocation();
  const [text, setText] = useState('');
  const [refusal, setRefusal] = useState<ErrorBody['error']>();
  const [isSaving, setSaving] = useState(false);
  const name = text.trim();
  const save = async (replace: boolean): Promise<void> => {
    if (!baselineNameSchema.safeParse(name).success) {
      setRefusal({ code: 'bad-name', message: `A name is ${NAME_RULE}.` });
      return;
    }
    setSaving(true);
    const refused = await send('POST', location.to(BASELINES), { name, replace });
    setSaving(false);
    setRefusal(refused);
    if (refused) return;
    onSaved();
    location.go(location.with({ baseline: name }));
  };
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        void save(false);
      }}
    >
      <p className="text-xs text-muted">
        Names the present state of all namespaces, to show drift from it later. The cluster is untouched.
      </p>
      <div className="flex gap-2">
        <input
          aria-label="Name"
          placeholder="before-upgrade"
          value={text}
          onChange={({ target }) => {
            setText(target.value);
            setRefusal(undefined);
          }}
          className="h-7 min-w-0 grow rounded-md border bg-canvas px-2 placeholder:text-muted"
        />
        <Button type="submit" disabled={isSaving}>
          {isSaving ? 'Saving…' : 'Save'}
        </Button>
      </div>
      {refusal && (
        <div role="alert" className="flex items-center justify-between gap-2 text-xs text-degraded wrap-anywhere">
          {refusal.message}
          {refusal.code === 'baseline-exists' && (
            <Button className="text-ink" disabled={isSaving} onClick={() => void save(true)}>
              Replace it
            </Button>
          )}
        </div>
      )}
    </form>
  );
}
