import type { ReactNode } from 'react';
import { Arrow } from '@/components/map/arrow';
import { troubleOf } from '@/components/map/card-footer';
import { isLoud } from '@/components/map/card-state';
import { KindIcon } from '@/components/ui/kind-icon';
import { StateGlyph } from '@/components/ui/state-glyph';
import { groupBy } from '@/lib/k8s/collections';
import { nameWithKind } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { showsState } from '@/lib/k8s/vocabulary';
import { FOOTER_ROW_HEIGHT, shortKind, textWidth } from '@/lib/layout/card-size';
import type { Layout } from '@/lib/layout/layout';
import { wireLabel, wireStyle } from '@/lib/layout/wire-style';
import type { Box } from '@/lib/views/geometry';
import { isMissing } from '@/lib/views/map/map-list';
import type { Card, MapView } from '@/lib/views/map/map-view';

const MARGIN = 24;
const PADDING = 12;
const DOT_PITCH = 12;
const MOST_CHARACTERS = 120;
const LEGEND_ENTRY = { width: 160, height: 22 };
const SAMPLE_ROUTE = [
  { x: 0, y: 0 },
  { x: 28, y: 0 },
];

type Palette = { colourOf: (token: string) => string };

/** The map as a self-contained SVG of shapes and text, with no HTML in it. */
export function MapPicture({ map, layout, colourOf }: { map: MapView; layout: Layout } & Palette): ReactNode {
  const { bounds, boxes, routes, frames } = layout;
  const [x, y] = [bounds.x - MARGIN, bounds.y - MARGIN];
  // A picture has no hover, so only its legend can say what a line means, and that it is a guess.
  const legend = [...groupBy(Object.values(map.links), wireLabel)];
  const columns = Math.max(1, Math.floor(bounds.width / LEGEND_ENTRY.width));
  const legendHeight = Math.ceil(legend.length / columns) * LEGEND_ENTRY.height;
  const [width, height] = [Math.ceil(bounds.width + 2 * MARGIN), Math.ceil(bounds.height + legendHeight + 2 * MARGIN)];
  return (
    <svg
      xmlns="http://www.w3.org/2000/svg"
      width={width}
      height={height}
      viewBox={`${x} ${y} ${width} ${height}`}
      fontFamily="Inter, 'Helvetica Neue', Arial, sans-serif"
      fontSize={11}
    >
      <rect x={x} y={y} width={width} height={height} fill={colourOf('canvas')} />
      {[...frames].map(([id, box]) => (
        <g key={id} transform={`translate(${box.x} ${box.y})`}>
          <rect width={box.width} height={box.height} rx={16} fill="none" stroke={colourOf('line-strong')} />
          <text x={PADDING + 2} y={22} fontSize={12} fontWeight={600} fill={colourOf('ink')}>
            {fitted(nameWithKind(id), box.width - 2 * PADDING, 12)}
          </text>
        </g>
      ))}
      {Object.values(map.links).map((link) => {
        const style = wireStyle(link);
        return (
          <g key={link.key}>
            <title>{printable(link.evidence.map(({ type, field }) => `${type}: ${field}`).join(', '))}</title>
            <Arrow route={routes.get(link.key) ?? []} style={style} colour={colourOf(style.colour)} />
          </g>
        );
      })}
      {Object.values(map.cards).map((card) => {
        const box = boxes.get(card.key);
        return box && <CardPicture key={card.key} card={card} box={box} colourOf={colourOf} />;
      })}
      {legend.map(([label, [link]], index) => {
        const left = bounds.x + (index % columns) * LEGEND_ENTRY.width;
        const top = bounds.y + bounds.height + (Math.floor(index / columns) + 1) * LEGEND_ENTRY.height;
        const style = wireStyle(link);
        return (
          <g key={label} transform={`translate(${left} ${top})`}>
            <Arrow route={SAMPLE_ROUTE} style={style} colour={colourOf(style.colour)} />
            <text x={36} y={4} fill={colourOf('muted')}>
              {label}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

function CardPicture({ card, box, colourOf }: { card: Card; box: Box } & Palette): ReactNode {
  const { state, presence, pods } = card;
  const word = showsState(card) ? state : presence;
  const tone = isMissing(card) ? 'degraded' : state;
  const trouble = troubleOf(card);
  const rows =
    trouble === undefined ? (pods?.out ?? []).map(({ name, reason }) => `${reason ?? 'degraded'}: ${name}`) : [trouble];
  const dots = pods?.dots ?? [];
  const room = box.width - 2 * PADDING;
  const dotsWidth = dots.length > 0 ? dots.length * DOT_PITCH + 4 : 0;
  const undrawn = pods ? pods.total - dots.length - pods.out.length : 0;
  const line = [undrawn > 0 && `+${undrawn}`, card.line, card.drift !== undefined && 'drift']
    .filter(Boolean)
    .join(' · ');
  return (
    <g transform={`translate(${box.x} ${box.y})`} fill={colourOf('muted')}>
      <rect
        width={box.width}
        height={box.height + rows.length * FOOTER_ROW_HEIGHT}
        rx={10}
        fill={colourOf('surface')}
        stroke={colourOf(isLoud(card) ? tone : 'line-strong')}
        strokeDasharray={presence === 'missing' || presence === 'unseen' ? '5 4' : undefined}
      />
      <g transform={`translate(${PADDING} 9)`} color={colourOf(card.category)}>
        <KindIcon kind={card.kind} category={card.category} />
      </g>
      <text x={PADDING + 20} y={20}>
        {fitted(shortKind(card.kind), room - 20 - textWidth(word, 11), 11)}
      </text>
      {word !== 'static' && (
        <text x={box.width - PADDING} y={20} textAnchor="end" fill={colourOf(tone === 'static' ? 'muted' : tone)}>
          {word}
        </text>
      )}
      <text x={PADDING} y={40} fontSize={14} fontWeight={600} fill={colourOf('ink')}>
        {fitted(card.namespace === undefined ? card.name : `${card.namespace}/${card.name}`, room, 14)}
      </text>
      {dots.map((pod, index) => (
        <g key={pod.id} transform={`translate(${PADDING + index * DOT_PITCH} 49)`} color={colourOf(pod.state)}>
          <StateGlyph state={pod.state} size={10} />
        </g>
      ))}
      <text x={PADDING + dotsWidth} y={58}>
        {fitted(line, room - dotsWidth, 11)}
      </text>
      {rows.map((row, index) => (
        <text
          key={row}
          x={PADDING}
          y={box.height + index * FOOTER_ROW_HEIGHT + 10}
          fill={colourOf(isLoud(card) ? tone : 'progressing')}
        >
          {fitted(row, room, 11)}
        </text>
      ))}
    </g>
  );
}

/** SVG text does not clip itself, and XML allows no control characters. */
function fitted(text: string, room: number, fontSize: number): string {
  const characters = Array.from(printable(text)).slice(0, MOST_CHARACTERS);
  if (textWidth(characters.join(''), fontSize) <= room) return characters.join('');
  while (characters.length > 0 && textWidth(`${characters.join('')}…`, fontSize) > room) characters.pop();
  return `${characters.join('')}…`;
}
