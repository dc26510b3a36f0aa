import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ChangeLabel } from '@/components/ui/change-label';
import { StateGlyph } from '@/components/ui/state-glyph';
import { TONES } from '@/components/ui/tone';
import { statusOf } from '@/lib/views/map/card-face';
import type { Card } from '@/lib/views/map/map-view';

export function CardState({ card }: { card: Card }): ReactNode {
  if (card.change) return <ChangeLabel type={card.change} />;
  const status = statusOf(card);
  if (status === undefined) return null;
  const { word, shape, colour } = status;
  return (
    <span
      title={card.optional && card.presence === 'missing' ? 'Nothing that names it needs it' : undefined}
      className={clsx(
        'inline-flex shrink-0 items-center gap-1 whitespace-nowrap',
        colour === 'muted' ? 'text-muted' : ['font-medium text-tone', TONES[colour]],
      )}
    >
      {shape && <StateGlyph state={shape} />}
      {word}
    </span>
  );
}
