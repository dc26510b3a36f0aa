import type { ReactNode } from 'react';
import { KindIcon } from '@/components/ui/kind-icon';
import { StateGlyph } from '@/components/ui/state-glyph';
import { printable } from '@/lib/k8s/printable';
import { countsInWords, statesInBar, type StateCounts } from '@/lib/k8s/state-counts';
import type { State } from '@/lib/k8s/vocabulary';
import { FOOTER_ROW_HEIGHT, NAME_SIZE, shortKind, textWidth } from '@/lib/layout/card-size';
import type { Box, Point } from '@/lib/views/geometry';
import {
  exportedStateOf,
  footerOf,
  fullNameOf,
  lookOf,
  morePodsOf,
  MOST_PARTS,
  partLabel,
  statusOf,
} from '@/lib/views/map/card-face';
import type { Card } from '@/lib/views/map/map-view';

export const PADDING = 12;
const TEXT_SIZE = 11;
const DOT_PITCH = 12;
const PART_PITCH = 18;
const GLYPH_ROOM = 15;
const LEAST_BAR_PART = 6;
const TINT = 0.09;
/**
 * A name that fills more of its card than this gets a fixed width, since a viewer without Inter may use a wider font.
 */
const TIGHT = 0.88;
const MOST_CHARACTERS = 120;

export type Palette = { colourOf: (token: string) => string };

/** The SVG form of `CardNode`. `name` is shortened as it is on screen. */
export function CardPicture({
  card,
  name,
  box,
  colourOf,
}: { card: Card; name: string; box: Box } & Palette): ReactNode {
  const { isOutlined, isTinted, isDashed } = lookOf(card);
  const colour = colourOf(exportedStateOf(card));
  const status = statusOf(card);
  const footer = footerOf(card);
  const [room, right] = [box.width - 2 * PADDING, box.width - PADDING];
  const statusWidth = status ? textWidth(status.word, TEXT_SIZE) + (status.shape ? GLYPH_ROOM : 0) : 0;
  const nameWidth = Math.min(textWidth(name, NAME_SIZE), room);
  const outline = { width: box.width, height: box.height + footer.length * FOOTER_ROW_HEIGHT, rx: 10 };
  return (
    <g transform={`translate(${box.x} ${box.y})`} fill={colourOf('muted')}>
      <title>{printable(`${card.kind} ${fullNameOf(card)}`.trim())}</title>
      <rect {...outline} fill={colourOf(card.shape === 'fold' ? 'canvas' : 'surface')} />
      <rect
        {...outline}
        fill={isTinted ? colour : 'none'}
        fillOpacity={TINT}
        stroke={isOutlined ? colour : colourOf('line-strong')}
        strokeDasharray={isDashed ? '5 4' : undefined}
      />
      <g transform={`translate(${PADDING} 9)`} color={colourOf(card.category)}>
        <KindIcon kind={card.kind} category={card.category} />
      </g>
      <text x={PADDING + 20} y={20}>
        {fitted(shortKind(card.kind) || 'Folded', room - 20 - statusWidth)}
      </text>
      {status?.shape && <Glyph state={status.shape} x={right - statusWidth} y={11} colourOf={colourOf} />}
      {status && (
        <text x={right - textWidth(status.word, TEXT_SIZE)} y={20} fill={colourOf(status.colour)}>
          {status.word}
        </text>
      )}
      <text
        x={PADDING}
        y={40}
        textLength={nameWidth > TIGHT * room ? nameWidth : undefined}
        lengthAdjust="spacingAndGlyphs"
        fontSize={NAME_SIZE}
        fontWeight={600}
        fill={colourOf('ink')}
      >
        {fitted(name, room, NAME_SIZE)}
      </text>
      <ThirdRow card={card} right={right} colourOf={colourOf} />
      {card.shape === 'namespace' && <Bar counts={card.counts} width={room} colourOf={colourOf} />}
      {card.drift !== undefined && (
        <g transform={`translate(${right - 38} -7)`}>
          <rect width={38} height={14} rx={7} fill={colourOf('surface')} stroke={colourOf('drift')} />
          <text x={19} y={10.5} textAnchor="middle" fontSize={10} fontWeight={600} fill={colourOf('drift')}>
            drift
          </text>
        </g>
      )}
      {footer.map(({ text, pod }, index) => {
        const suffix = pod && fitted(pod.suffix, room / 2);
        const indent = suffix === undefined ? 0 : GLYPH_ROOM + textWidth(suffix, TEXT_SIZE) + 6;
        return (
          <g key={pod?.id ?? text} transform={`translate(0 ${box.height + index * FOOTER_ROW_HEIGHT})`}>
            <title>{printable(pod ? `${pod.name}: ${text}` : text)}</title>
            <path d={`M1 0H${box.width - 1}`} stroke={colourOf('line')} />
            {pod && <Glyph state={pod.state} x={PADDING} y={6} colourOf={colourOf} />}
            {pod && (
              <text x={PADDING + GLYPH_ROOM} y={15} fill={colourOf('ink')}>
                {suffix}
              </text>
            )}
            <text x={PADDING + indent} y={15} fill={colour}>
              {fitted(text, room - indent)}
            </text>
          </g>
        );
      })}
    </g>
  );
}

/** The pod dots, the summary line, and as many part icons as fit. */
function ThirdRow({
  card: { pods, line = '', parts = [] },
  right,
  colourOf,
}: { card: Card; right: number } & Palette): ReactNode {
  const dots = pods?.dots ?? [];
  const left = PADDING + (dots.length > 0 ? dots.length * DOT_PITCH + 4 : 0);
  const text = fitted(
    [pods && morePodsOf(pods), line].filter(Boolean).join(' · '),
    right - left - (parts.length > 0 ? PART_PITCH : 0),
  );
  const fitting = Math.floor((right - left - textWidth(text, TEXT_SIZE)) / PART_PITCH);
  const shown = parts.slice(0, Math.min(fitting, MOST_PARTS));
  return (
    <>
      {dots.map(({ id, state }, index) => (
        <Glyph key={id} state={state} x={PADDING + index * DOT_PITCH} y={49} colourOf={colourOf} />
      ))}
      <text x={left} y={58}>
        {text}
      </text>
      {shown.map((part, index) => (
        <g
          key={partLabel(part)}
          transform={`translate(${right + 4 - (shown.length - index) * PART_PITCH} 47)`}
          color={colourOf(part.category)}
        >
          <title>{printable(partLabel(part))}</title>
          {part.missing && (
            <rect
              x={-1.5}
              y={-1.5}
              width={16}
              height={16}
              rx={2}
              fill="none"
              stroke={colourOf('degraded')}
              strokeDasharray="2 2"
            />
          )}
          <KindIcon kind={part.kind} category={part.category} size={13} />
        </g>
      ))}
    </>
  );
}

function Glyph({ state, x, y, colourOf }: { state: State } & Point & Palette): ReactNode {
  return (
    <g transform={`translate(${x} ${y})`} color={colourOf(state)}>
      <StateGlyph state={state} size={10} />
    </g>
  );
}

function Bar({ counts, width, colourOf }: { counts: StateCounts; width: number } & Palette): ReactNode {
  const states = statesInBar(counts);
  const sumOf = (some: State[]): number => some.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
  const spare = width - states.length * LEAST_BAR_PART;
  const startOf = (index: number): number =>
    index * LEAST_BAR_PART + (spare * sumOf(states.slice(0, index))) / sumOf(states);
  return (
    <g transform={`translate(${PADDING} 69)`}>
      <title>{countsInWords(counts)}</title>
      {states.map((state, index) => (
        <rect
          key={state}
          x={startOf(index)}
          width={startOf(index + 1) - startOf(index) - 1}
          height={6}
          rx={2}
          fill={colourOf(state)}
        />
      ))}
    </g>
  );
}

/** SVG text does not clip itself, and XML allows no control characters. */
export function fitted(text: string, room: number, fontSize = TEXT_SIZE): string {
  const characters = Array.from(printable(text)).slice(0, MOST_CHARACTERS);
  if (textWidth(characters.join(''), fontSize) <= room) return characters.join('');
  while (characters.length > 0 && textWidth(`${characters.join('')}…`, fontSize) > room) characters.pop();
  return `${characters.join('')}…`;
}
