'use client';
import type { ReactNode } from 'react';
import { Arrow } from '@/components/map/arrow';
import type { EdgeType } from '@/lib/k8s/edge-types';
import type { Category } from '@/lib/k8s/vocabulary';
import { wireStyle } from '@/lib/layout/wire-style';
import type { Hierarchy } from '@/lib/views/hierarchy/hierarchy';
import type { Placed, PlacedArrow } from '@/lib/views/hierarchy/placement';
import { KindCard } from './kind-card';

/** A horizontal segment shorter than this has no room for a verb. */
const ROOM_FOR_VERB = 44;

export function verbOf(type: EdgeType): string {
  return type === 'grants' ? 'grants to' : type.replace('-', ' ');
}

type Props = { placed: Placed; scale: number; kinds: Hierarchy['kinds']; home?: Category; children?: ReactNode };

/** Cards and arrows, drawn over `children`. */
export function Drawing({ placed: { width, height, cards, arrows }, scale, kinds, home, children }: Props): ReactNode {
  return (
    <div className="relative mx-auto shrink-0" style={{ width, height, zoom: scale }}>
      {children}
      <svg
        width={width}
        height={height}
        role="img"
        aria-label={arrows.map(({ arrow: [from, type, to] }) => `${from} ${verbOf(type)} ${to}.`).join(' ')}
        className="pointer-events-none absolute inset-0"
      >
        {arrows.map((arrow) => (
          <LabelledArrow key={arrow.arrow.join()} {...arrow} />
        ))}
      </svg>
      {cards.map((card) => {
        const count = kinds[card.kind];
        return (
          count && (
            <KindCard
              key={card.kind}
              card={card}
              count={count}
              isGuest={home !== undefined && count.category !== home}
            />
          )
        );
      })}
    </div>
  );
}

function LabelledArrow({ arrow: [, type], route }: PlacedArrow): ReactNode {
  const [start, end] = route;
  if (!start || !end) return null;
  const isUpright = start.x === end.x;
  const hasVerb = route.length === 2 && (isUpright || Math.abs(end.x - start.x) >= ROOM_FOR_VERB);
  const style = wireStyle({ type, inferred: false });
  return (
    <g>
      <Arrow route={route} style={{ ...style, width: Math.min(style.width, 1.75) }} />
      {hasVerb && (
        <text
          x={(start.x + end.x) / 2 + (isUpright ? 8 : 0)}
          y={(start.y + end.y) / 2 + (isUpright ? 3.5 : -7)}
          textAnchor={isUpright ? 'start' : 'middle'}
          className="fill-muted text-2xs"
        >
          {verbOf(type)}
        </text>
      )}
    </g>
  );
}
