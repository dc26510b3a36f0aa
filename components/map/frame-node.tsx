'use client';
import type { NodeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { ObjectLink } from '@/components/ui/object-link';
import { ReleaseLink } from '@/components/ui/release-link';
import { StateLabel } from '@/components/ui/state-label';
import { isOfKind } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';

/** Keeps a frame's node id distinct from the id of the same object's card. */
export const FRAME_PREFIX = 'frame ';

/** The outline around the cards of one group. It lies below the wires, so only its title takes the pointer. */
export const FrameNode = memo(function FrameNode({ id }: NodeProps): ReactNode {
  const key = id.slice(FRAME_PREFIX.length);
  const { title, node } = useScreen(({ map }) => map?.frames?.[key]) ?? {};
  return (
    <div data-frame={key} className="size-full rounded-2xl border border-line-strong bg-sunken/60">
      <div className="pointer-events-auto flex h-9 items-center justify-between gap-3 px-3.5 text-xs">
        {node === undefined ? (
          <span title={title} className="truncate font-medium">
            {title}
          </span>
        ) : (
          <>
            {isOfKind(node.id, NODE) ? <ObjectLink node={node} /> : <ReleaseLink node={node} />}
            <StateLabel state={node.state} presence={node.presence === 'implied' ? undefined : node.presence} />
          </>
        )}
      </div>
    </div>
  );
});
