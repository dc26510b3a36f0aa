'use client';
import clsx from 'clsx';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Inferred } from '@/components/ui/inferred';
import { KindIcon } from '@/components/ui/kind-icon';
import { TONES } from '@/components/ui/tone';
import type { Screen } from '@/lib/api/screen';
import { counted } from '@/lib/k8s/text';
import { shortKind } from '@/lib/layout/card-size';
import { footerOf, isRollUp, partLabel, toneOf, troubleOf } from '@/lib/views/map/card-face';
import { listOf, type ListedCard } from '@/lib/views/map/map-list';
import type { Card } from '@/lib/views/map/map-view';
import { CardFooter } from './card-footer';
import { opensOf, targetOf } from './card-links';
import { PodDots } from './card-marks';
import { CardState } from './card-state';
import { MapFooter } from './map-footer';

/** Where three columns do not fit, a row's cells are stacked. */
const CELL = 'px-5 text-left align-top @max-xl:block @xl:px-3 @xl:py-2 @xl:first:pl-5';

function selectList({ map }: Screen): ListedCard[] | undefined {
  return map && listOf(map);
}

/** All that the map draws, as a table. `empty` shows when there is no card. */
export function MapList({ empty }: { empty: ReactNode }): ReactNode {
  const list = useScreen(selectList);
  if (!list?.length) return <Waiting>{list && empty}</Waiting>;
  return (
    <>
      <div className="@container relative min-h-0 grow scroll-pt-10 overflow-y-auto bg-surface">
        <table aria-label="Cards of the map" className="w-full table-fixed text-xs leading-5">
          <thead className="sticky top-0 z-[1] bg-canvas text-muted shadow-[inset_0_-1px_var(--color-line)] @max-xl:hidden">
            <tr>
              {['Card', 'State', 'Links'].map((title) => (
                <th
                  key={title}
                  scope="col"
                  className={clsx(CELL, 'py-1.5! font-medium', title === 'Links' && 'w-[45%]')}
                >
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {list.map((listed) => (
              <Row key={listed.card.key} {...listed} />
            ))}
          </tbody>
        </table>
      </div>
      <MapFooter legend={counted(list.length, 'card')} />
    </>
  );
}

function Row({ card, isLit, relations }: ListedCard): ReactNode {
  const location = useLocation();
  const opens = isRollUp(card) || card.id === location.get('focus') ? undefined : opensOf(card, location);
  const trouble = troubleOf(card);
  return (
    <tr
      data-object-id={card.id}
      data-state={card.id === undefined ? undefined : card.state}
      className={clsx(
        'border-b @max-xl:block @max-xl:py-2',
        card.id !== undefined && card.id === location.get('selected') && 'bg-tint tone-accent',
      )}
    >
      <th scope="row" className={clsx(CELL, 'font-normal')}>
        <div className="flex items-start gap-2">
          <span className="flex h-5 shrink-0 items-center">
            <KindIcon kind={card.kind} category={card.category} />
          </span>
          <CardName card={card} className="text-sm" />
          {isLit && (
            <span className="shrink-0 rounded-full bg-tint px-1.5 text-2xs leading-5 font-medium text-tone tone-accent">
              this step
            </span>
          )}
          {opens !== undefined && (
            <AppLink
              href={opens}
              aria-label={`Open ${card.name} on the map`}
              title="Open on the map"
              className="-my-0.5 ml-auto grid size-6 shrink-0 place-items-center rounded-md text-muted hover:bg-sunken hover:text-ink"
            >
              <ArrowRight size={13} aria-hidden />
            </AppLink>
          )}
        </div>
      </th>
      <td className={CELL}>
        <div className="flex flex-wrap items-center gap-x-2.5">
          <CardState card={card} />
          <span className="text-muted wrap-anywhere">{card.line}</span>
          {card.pods && <PodDots pods={card.pods} />}
        </div>
        {trouble !== undefined && <p className={clsx('text-tone wrap-anywhere', TONES[toneOf(card)])}>{trouble}</p>}
        {card.drift !== undefined && <p className="text-drift">Drift in {counted(card.drift, 'field')}</p>}
        {card.pods && (
          <div className={TONES[card.state]}>
            <CardFooter rows={footerOf(card).filter(({ pod }) => pod)} />
          </div>
        )}
      </td>
      <td className={CELL}>
        <dl className="grid grid-cols-[6rem_minmax(0,1fr)] gap-x-2">
          {relations.map(({ verb, links }) => (
            <Relation key={verb} verb={verb}>
              {links.map(({ card: other, inferred, leadsToCause, broken, fields }) => (
                <span
                  key={other.key}
                  title={fields.join('\n')}
                  className="flex min-h-6 flex-wrap items-center gap-x-1.5"
                >
                  <CardName card={other} />
                  {inferred && <Inferred />}
                  {broken && (
                    <span className={clsx('text-2xs', broken.severity === 'info' ? 'text-muted' : 'text-degraded')}>
                      broken: {broken.reason}
                    </span>
                  )}
                  {leadsToCause && <span className="text-2xs text-degraded">leads to the cause</span>}
                </span>
              ))}
            </Relation>
          ))}
          {!!card.parts?.length && (
            <Relation verb="Holds">
              <span className="py-0.5 text-muted wrap-anywhere">{card.parts.map(partLabel).join('; ')}</span>
            </Relation>
          )}
        </dl>
      </td>
    </tr>
  );
}

function Relation({ verb, children }: { verb: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="py-0.5 text-muted">{verb}</dt>
      <dd className="flex flex-wrap gap-x-4">{children}</dd>
    </>
  );
}

function CardName({ card, className }: { card: Card; className?: string }): ReactNode {
  const href = targetOf(card, useLocation());
  const text = (
    <>
      <span className="text-muted">
        {shortKind(card.kind) || 'Folded'} {card.namespace !== undefined && `${card.namespace}/`}
      </span>
      <span className="inline-block font-medium">{card.name}</span>
    </>
  );
  const look = clsx('min-w-0 wrap-anywhere', className);
  if (href === undefined) return <span className={look}>{text}</span>;
  return (
    <AppLink href={href} className={clsx(look, 'hover:underline')}>
      {text}
    </AppLink>
  );
}
