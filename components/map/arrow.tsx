import type { ReactNode } from 'react';
import type { WireStyle } from '@/lib/layout/wire-style';
import { arrowAlong, type Point } from '@/lib/views/geometry';

type Props = { route: readonly Point[]; style: WireStyle; colour?: string };

export function Arrow({ route, style, colour = `var(--color-${style.colour})` }: Props): ReactNode {
  const { line, head } = arrowAlong(route);
  return (
    <g style={{ color: colour }} stroke="currentColor" strokeLinejoin="round">
      <path d={line} fill="none" strokeWidth={style.width} strokeDasharray={style.dash} strokeLinecap="round" />
      <path d={head} fill="currentColor" />
    </g>
  );
}
