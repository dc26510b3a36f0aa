'use client';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import type { Screen } from '@/lib/api/screen';
import { EDGE_TYPES, type EdgeType } from '@/lib/k8s/edge-types';
import { SEVERITIES } from '@/lib/k8s/vocabulary';
import { wireLabel, wireStyle, type WireStyle } from '@/lib/layout/wire-style';
import { Arrow } from './arrow';

const SAMPLE = [
  { x: 2, y: 6 },
  { x: 30, y: 6 },
];

function selectEntries({ map }: Screen): { label: string; style: WireStyle }[] {
  const links = Object.values(map?.links ?? {});
  const entries = (Object.keys(EDGE_TYPES) as EdgeType[]).flatMap((type) =>
    [false, true]
      .filter((inferred) =>
        links.some((link) => link.type === type && link.inferred === inferred && !link.cause && !link.broken),
      )
      .map((inferred) => ({ type, inferred })),
  );
  const broken = SEVERITIES.flatMap((severity) => links.find((link) => link.broken?.severity === severity) ?? []);
  const cause = links.some((link) => link.cause) ? [{ type: 'uses', inferred: false, cause: true } as const] : [];
  return [...cause, ...broken, ...entries].map((link) => ({ label: wireLabel(link), style: wireStyle(link) }));
}

/** The line styles that this map uses. */
export function Legend(): ReactNode {
  const entries = useScreen(selectEntries) ?? [];
  return (
    <ul aria-label="Line styles" className="flex flex-wrap gap-x-4 max-sm:hidden">
      {entries.map(({ label, style }) => (
        <li key={label} className="flex items-center gap-1.5">
          <svg width={32} height={12} aria-hidden>
            <Arrow route={SAMPLE} style={style} />
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}
