'use client';
import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Hierarchy } from '@/lib/views/hierarchy/hierarchy';
import type { Placed } from '@/lib/views/hierarchy/placement';
import { verbOf } from './drawing';
import { KindCard } from './kind-card';

const CARD = { x: 0, y: 0, width: 200, height: 64 };

type Props = Pick<Placed, 'cards' | 'arrows'> & Pick<Hierarchy, 'kinds'> & { home?: Category };

/** The narrow-screen form of a diagram: cards in a grid, each with its arrows in words. */
export function StackedKinds({ cards, arrows, kinds, home }: Props): ReactNode {
  return (
    <ul className="grid grid-cols-[repeat(auto-fill,minmax(12.5rem,1fr))] gap-3">
      {cards.map((card) => {
        const count = kinds[card.kind];
        return (
          count && (
            <li key={card.kind} className="text-2xs text-muted">
              <div className="relative mb-1 h-16 text-ink *:w-full!">
                <KindCard
                  card={{ ...card, box: CARD }}
                  count={count}
                  isGuest={home !== undefined && count.category !== home}
                />
              </div>
              {arrows
                .filter(({ arrow: [from] }) => from === card.label)
                .map(({ arrow: [, type, to] }) => (
                  <p key={`${type} ${to}`} className="flex items-center gap-1 pl-2.5">
                    <CornerDownRight size={11} aria-hidden className="shrink-0" />
                    {verbOf(type)} <span className="text-ink">{to}</span>
                  </p>
                ))}
            </li>
          )
        );
      })}
    </ul>
  );
}
