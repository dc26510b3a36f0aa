'use client';
import type { NodeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { ReleaseLink } from '@/components/navigation/release-link';
import { StateLabel } from '@/components/ui/state-label';

/** Keeps a frame's node apart from the card of the same release. */
export const FRAME_PREFIX = 'frame ';

/** The outline around the cards of one release. It lies below the wires, so only its title takes the pointer. */
export const FrameNode = memo(function FrameNode({ id }: NodeProps): ReactNode {
  const node = useScreen(({ map }) => map?.frames?.[id.slice(FRAME_PREFIX.length)]);
  return (
    <div data-frame={node?.id} className="size-full rounded-2xl border border-line-strong bg-sunken/60">
      {node && (
        <div className="pointer-events-auto flex h-9 items-center justify-between gap-3 px-3.5 text-xs">
          <ReleaseLink node={node} />
          <StateLabel state={node.state} />
        </div>
      )}
    </div>
  );
});
