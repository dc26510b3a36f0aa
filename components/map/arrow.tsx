import type { ReactNode } from 'react';
import type { WireStyle } from '@/lib/layout/wire-style';
import { arrowAlong, crossOn, type Point } from '@/lib/views/geometry';

type Props = { route: readonly Point[]; style: WireStyle; colour?: string };

export function Arrow({ route, style, colour = `var(--color-${style.colour})` }: Props): ReactNode {
  const { line, head } = arrowAlong(route);
  return (
    <g style={{ color: colour }} stroke="currentColor" strokeLinejoin="round">
      <path d={line} fill="none" strokeWidth={style.width} strokeDasharray={style.dash} strokeLinecap="round" />
      <path d={head} fill="currentColor" />
      {style.isCut && <path d={crossOn(route)} strokeWidth={2.25} strokeLinecap="round" />}
    </g>
  );
}
