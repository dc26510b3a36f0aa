'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { FLOATING } from '@/components/ui/floating';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import type { Point } from '@/lib/views/geometry';

export type PointedLink = Point & { key: string };

const OFFSET = 14;

/** Names the fields behind the link under the pointer. */
export function LinkTip({ pointed: { key, x, y } }: { pointed: PointedLink }): ReactNode {
  const shown = useScreen(({ map }) => {
    const link = map?.links[key];
    return link && { link, from: map.cards[link.from]?.name, to: map.cards[link.to]?.name };
  });
  if (shown === undefined) return null;
  const { link, from, to } = shown;
  const position = {
    ...(x < innerWidth / 2 ? { left: x + OFFSET } : { right: innerWidth - x + OFFSET }),
    ...(y < innerHeight * 0.7 ? { top: y + OFFSET } : { bottom: innerHeight - y + OFFSET }),
  };
  return (
    <div
      role="tooltip"
      style={position}
      className={clsx(FLOATING, 'pointer-events-none fixed max-w-md px-3 py-2 text-xs')}
    >
      <p className="wrap-anywhere">
        <b className="font-semibold">{from}</b>{' '}
        {link.count === 0 ? 'is held up by' : EDGE_TYPES[link.type].forward.toLowerCase()}{' '}
        <b className="font-semibold">{to}</b>
        {link.inferred && <span className="text-muted"> (inferred)</span>}
      </p>
      {link.broken && <p className="mt-1 text-degraded wrap-anywhere">The call cannot succeed: {link.broken.reason}</p>}
      {link.evidence.map(({ type, field, note }) => (
        <p key={`${type} ${field}`} className="mt-1 text-2xs text-muted wrap-anywhere">
          {type !== link.type && `${type}: `}
          <code className="text-ink">{field}</code> {note}
        </p>
      ))}
      {link.count > link.evidence.length && (
        <p className="mt-1 text-2xs text-muted">and {link.count - link.evidence.length} more</p>
      )}
    </div>
  );
}
