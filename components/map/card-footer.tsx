'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { StateGlyph } from '@/components/ui/state-glyph';
import { FOOTER_ROW_HEIGHT } from '@/lib/layout/card-size';
import type { FooterRow } from '@/lib/views/map/card-face';

const ROW = 'flex items-center gap-1.5 border-t bg-tint px-3 text-2xs text-tone last:rounded-b-[9px]';
const ROW_STYLE = { height: FOOTER_ROW_HEIGHT };

/** The footer uses the space that the layout reserves below every card. */
export function CardFooter({ rows }: { rows: FooterRow[] }): ReactNode {
  const location = useLocation();
  return rows.map(({ text, pod }) =>
    pod === undefined ? (
      <p key="trouble" title={text} style={ROW_STYLE} className={ROW}>
        <span className="truncate font-medium">{text}</span>
      </p>
    ) : (
      <AppLink
        key={pod.id}
        href={location.with({ selected: pod.id })}
        draggable={false}
        data-object-id={pod.id}
        data-state={pod.state}
        title={`${pod.name}: ${text}`}
        style={ROW_STYLE}
        className={clsx(
          ROW,
          'hover:underline',
          pod.id === location.get('selected') && 'outline-[1.5px] outline-accent',
        )}
      >
        <StateGlyph state={pod.state} size={10} />
        <span className="shrink-0 font-mono text-ink">{pod.suffix}</span>
        <span className="truncate font-medium">{text}</span>
      </AppLink>
    ),
  );
}
