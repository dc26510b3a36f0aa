'use client';
import { Popover } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { send } from '@/components/live/send';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import { PopoverPanel } from '@/components/ui/floating';
import { BASELINES } from './requests';

export function DeleteBaseline({ name }: { name: string }): ReactNode {
  const location = useLocation();
  const [problem, setProblem] = useState<string>();
  const remove = async (): Promise<void> => {
    const refusal = await send('DELETE', location.to(BASELINES, { name, at: undefined }));
    if (refusal) setProblem(refusal.message);
    else location.go(location.with({ baseline: undefined }), { replace: true });
  };
  return (
    <Popover.Root>
      <Popover.Trigger className="underline hover:text-ink">Delete this baseline</Popover.Trigger>
      <PopoverPanel label="Delete baseline" className="flex w-72 items-center gap-3 p-3 text-xs">
        <p role="alert" className="grow wrap-anywhere">
          {problem ?? `Delete ${name}? It cannot be brought back.`}
        </p>
        <Button onClick={() => void remove()}>Delete</Button>
      </PopoverPanel>
    </Popover.Root>
  );
}
