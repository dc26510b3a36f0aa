'use client';
import { Download } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { PopoverPanel } from '@/components/ui/floating';
import { formatTime } from '@/lib/k8s/text';
import { momentOf, type Span } from './times';

export function ExportRecording({ span: { from, to }, kept }: { span: Span; kept: Span }): ReactNode {
  // Pruning moves the start of history, so omit `from` for a range that begins there.
  const start = from > kept.from ? formatTime(from) : undefined;
  const href = useLocation().to('/api/v1/recording', { at: undefined, from: start, to: formatTime(to) });
  return (
    <Popover.Root>
      <Popover.Trigger className={BUTTON}>
        <Download size={13} aria-hidden />
        Export recording
      </Popover.Trigger>
      <PopoverPanel label="Export recording" className="w-96 space-y-2 p-4">
        <p className="font-semibold">
          {momentOf(from)} to {momentOf(to)}
        </p>
        <p className="text-muted">
          One file with every namespace, whatever the filters.{' '}
          <code className="font-mono text-xs whitespace-nowrap">driftmap --from FILE</code> opens it with no cluster.
        </p>
        <p className="rounded-md bg-tint p-2.5 tone-progressing">
          <strong className="font-semibold">It still holds ConfigMap data and env values</strong>. Secret values, and
          credentials that are known by their name or format, are masked.
        </p>
        <a href={href} download className={BUTTON}>
          Download
        </a>
      </PopoverPanel>
    </Popover.Root>
  );
}
