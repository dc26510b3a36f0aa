'use client';
import { ListPlus } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/ui/button';
import { PopoverPanel } from '@/components/ui/floating';
import { counted } from '@/lib/k8s/text';
import { DraftEditor } from './draft-editor';
import { useDraft } from './use-draft';

/** Opens the draft without adding a step, so that the draft can be reviewed from any view. */
export function AddStep(): ReactNode {
  const count = useDraft().draft.steps.length;
  return (
    <Popover.Root>
      <div className="relative -ml-1">
        <Popover.Trigger asChild>
          <IconButton
            icon={ListPlus}
            label={`Add this view as a step${count === 0 ? '' : ` (${counted(count, 'step')} so far)`}…`}
          />
        </Popover.Trigger>
        {count > 0 && (
          <span
            aria-hidden
            className="pointer-events-none absolute -top-0.5 -right-0.5 min-w-3.5 rounded-full bg-accent px-1 text-center text-[9px] leading-3.5 font-semibold text-surface"
          >
            {count}
          </span>
        )}
      </div>
      <PopoverPanel label="Your walkthrough" className="flex w-96 flex-col">
        <DraftEditor />
      </PopoverPanel>
    </Popover.Root>
  );
}
