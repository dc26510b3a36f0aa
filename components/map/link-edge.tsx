'use client';
import type { Edge, EdgeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { wireStyle } from '@/lib/layout/wire-style';
import { arrowAlong, type Point } from '@/lib/views/geometry';
import { Arrow } from './arrow';

export type LinkEdgeType = Edge<{ route: Point[]; emphasis: 'strong' | 'plain' | 'faint' }, 'link'>;

const OPACITY = { strong: 1, plain: 0.85, dim: 0.4, faint: 0.22 };

export const LinkEdge = memo(function LinkEdge({ id, data }: EdgeProps<LinkEdgeType>): ReactNode {
  const link = useScreen(({ map }) => map?.links[id]);
  const isDim = useScreen(({ map }) => link && map?.lit && !(map.lit.includes(link.from) && map.lit.includes(link.to)));
  if (link === undefined || data === undefined) return null;
  const style = wireStyle(link);
  return (
    <g
      data-edge-type={link.type}
      data-cause={link.cause}
      data-broken={link.broken?.severity}
      opacity={OPACITY[isDim && data.emphasis === 'plain' ? 'dim' : data.emphasis]}
      className="transition-opacity"
    >
      <Arrow route={data.route} style={data.emphasis === 'strong' ? { ...style, width: style.width + 0.5 } : style} />
      <path d={arrowAlong(data.route).line} fill="none" stroke="transparent" strokeWidth={9} pointerEvents="stroke" />
    </g>
  );
});
