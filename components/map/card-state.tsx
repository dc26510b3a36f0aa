import type { ReactNode } from 'react';
import { WorstState } from '@/components/ui/state-bar';
import { ChangeLabel } from '@/components/ui/change-label';
import { StateLabel } from '@/components/ui/state-label';
import type { State } from '@/lib/k8s/vocabulary';
import { isMissing } from '@/lib/views/map/map-list';
import type { Card } from '@/lib/views/map/map-view';
import { isRollUp } from './card-links';

export function isLoud(card: Card): boolean {
  return isMissing(card) || ['degraded', 'progressing', 'terminating'].includes(card.state);
}

export function toneOf(card: Card): State | 'warning' {
  if (isMissing(card)) return 'degraded';
  return isLoud(card) || card.warning === undefined ? card.state : 'warning';
}

export function CardState({ card }: { card: Card }): ReactNode {
  const { shape, state, presence } = card;
  if (card.change) return <ChangeLabel type={card.change} />;
  if (card.optional && presence === 'missing') return <span title="Nothing that names it needs it">missing</span>;
  if (shape === 'pods' || (isRollUp(card) && state !== 'terminating')) return <WorstState counts={card.counts} />;
  // Trouble inside an application matters more than that its owner is unseen.
  return <StateLabel state={state} presence={isLoud(card) && presence === 'unseen' ? 'present' : presence} />;
}
