import type { ReactNode } from 'react';
import { Arrow } from '@/components/map/arrow';
import { groupBy } from '@/lib/k8s/collections';
import { printable } from '@/lib/k8s/printable';
import type { Layout } from '@/lib/layout/layout';
import { shortName } from '@/lib/layout/short-name';
import { wireLabel, wireStyle } from '@/lib/layout/wire-style';
import { frameCaption } from '@/lib/views/map/card-face';
import type { MapView } from '@/lib/views/map/map-view';
import { CardPicture, fitted, PADDING, type Palette } from './card-picture';

const MARGIN = 24;
const LEGEND_ENTRY = { width: 160, height: 22 };
const SAMPLE_ROUTE = [
  { x: 0, y: 0 },
  { x: 28, y: 0 },
];

/** The map as a self-contained SVG of shapes and text, with no HTML in it. */
export function MapPicture({ map, layout, colourOf }: { map: MapView; layout: Layout } & Palette): ReactNode {
  const { bounds, boxes, routes, frames } = layout;
  const [x, y] = [bounds.x - MARGIN, bounds.y - MARGIN];
  // An exported picture has no tooltips, so a legend explains the lines, including which are inferred.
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
      style={{ fontVariantLigatures: 'none' }}
    >
      <rect x={x} y={y} width={width} height={height} fill={colourOf('canvas')} />
      {[...frames].map(([id, box]) => (
        <g key={id} transform={`translate(${box.x} ${box.y})`}>
          <rect width={box.width} height={box.height} rx={16} fill="none" stroke={colourOf('line-strong')} />
          <text x={PADDING + 2} y={22} fontSize={12} fontWeight={600} fill={colourOf('ink')}>
            {fitted(frameCaption(map.frames?.[id] ?? { title: id }), box.width - 2 * PADDING, 12)}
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
        return (
          box && <CardPicture key={card.key} card={card} name={shortName(card, map)} box={box} colourOf={colourOf} />
        );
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
