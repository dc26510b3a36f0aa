'use client';
import { Handle, Position, type NodeProps } from '@xyflow/react';
import clsx from 'clsx';
import { ArrowRight } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { KindIcon } from '@/components/ui/kind-icon';
import { StateBar } from '@/components/ui/state-bar';
import { TONES } from '@/components/ui/tone';
import { shortKind } from '@/lib/layout/card-size';
import { shortName } from '@/lib/layout/short-name';
import { footerOf, fullNameOf, isRollUp, lookOf, toneOf } from '@/lib/views/map/card-face';
import { isMissing } from '@/lib/views/map/map-list';
import type { Card } from '@/lib/views/map/map-view';
import { CardFooter } from './card-footer';
import { opensOf, targetOf } from './card-links';
import { DriftMark, Parts, PodDots } from './card-marks';
import { CardState } from './card-state';

/** Each card subscribes to its own data, so a change to another card does not re-render it. */
export const CardNode = memo(function CardNode({ id: key }: NodeProps): ReactNode {
  const card = useScreen(({ map }) => map?.cards[key]);
  return (
    <>
      <Handle type="target" position={Position.Left} className="invisible" />
      <Handle type="source" position={Position.Right} className="invisible" />
      {card && <CardFace card={card} />}
    </>
  );
});

function CardFace({ card }: { card: Card }): ReactNode {
  const location = useLocation();
  const light = useScreen(({ map }) => map?.lit && (map.lit.includes(card.key) ? 'lit' : 'dim'));
  const { id, shape, state, presence } = card;
  const opens = isRollUp(card) ? undefined : opensOf(card, location);
  const { isOutlined, isTinted, isDashed } = lookOf(card);
  const footer = footerOf(card);
  return (
    <div
      data-object-id={id}
      data-state={id === undefined ? undefined : state}
      data-presence={presence}
      data-light={light}
      onDoubleClick={() => opens !== undefined && location.go(opens)}
      className={clsx(
        'group absolute inset-x-0 top-0 animate-appear cursor-default rounded-[10px] border outline-offset-2 outline-accent',
        TONES[toneOf(card)],
        isMissing(card) ? 'border-degraded' : isOutlined ? 'border-tone' : 'border-line-strong hover:border-wire',
        isDashed ? 'border-2 border-dashed' : 'shadow-card',
        shape === 'fold' ? 'bg-canvas' : 'bg-surface',
        id !== undefined && id === location.get('selected') && 'outline-2',
      )}
    >
      <div
        className={clsx(
          'relative flex flex-col gap-px rounded-[9px] px-3 py-[7px]',
          isTinted && 'bg-tint',
          footer.length > 0 && 'rounded-b-none',
        )}
      >
        <div className="flex h-4 items-center gap-1.5 text-2xs text-muted">
          <KindIcon kind={card.kind} category={card.category} />
          <span className="min-w-0 grow truncate" title={card.kind}>
            {shortKind(card.kind) || 'Folded'}
          </span>
          <CardState card={card} />
        </div>
        <Name card={card} href={targetOf(card, location)} />
        <div className="flex h-4 items-center gap-1.5 text-2xs text-muted">
          {card.pods && card.pods.total > card.pods.out.length && <PodDots pods={card.pods} />}
          <span className="truncate" title={card.line}>
            {card.line}
          </span>
          {card.parts && <Parts parts={card.parts} />}
        </div>
        {shape === 'namespace' && <StateBar counts={card.counts} className="mt-1.5 mb-[3px]" />}
        {opens !== undefined && id !== location.get('focus') && (
          <AppLink
            href={opens}
            draggable={false}
            aria-label={`Open ${card.name} on the map`}
            title="Open on the map (double-click)"
            className="absolute top-6 right-1.5 grid size-5.5 place-items-center rounded-md border bg-surface text-muted opacity-0 group-hover:opacity-100 hover:text-accent focus-visible:opacity-100 pointer-coarse:opacity-100"
          >
            <ArrowRight size={13} aria-hidden />
          </AppLink>
        )}
      </div>
      {card.drift !== undefined && <DriftMark fields={card.drift} />}
      <CardFooter rows={footer} />
    </div>
  );
}

/** The name is the card's link, stretched over all of it. */
function Name({ card, href }: { card: Card; href?: string }): ReactNode {
  const { namespace, name, kind } = card;
  const whole = fullNameOf(card);
  const shown = useScreen(({ map }) => map && shortName(card, map)) ?? whole;
  const nameAt = namespace === undefined ? 0 : shown.indexOf('/') + 1;
  const isCut = shown !== whole;
  const text = (
    <>
      <span aria-hidden={isCut || undefined}>
        {nameAt > 0 && <span className="font-normal text-muted">{shown.slice(0, nameAt)}</span>}
        {shown.slice(nameAt)}
      </span>
      {isCut && <span className="sr-only">{whole}</span>}
    </>
  );
  const className = 'truncate text-base font-semibold';
  if (href === undefined) return <span className={className}>{text}</span>;
  return (
    <AppLink
      href={href}
      draggable={false}
      title={`${kind} ${name}`.trim()}
      className={clsx(
        className,
        'outline-none after:absolute after:inset-0 after:rounded-[9px] after:outline-accent focus-visible:after:outline-2',
      )}
    >
      {text}
    </AppLink>
  );
}
