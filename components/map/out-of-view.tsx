'use client';
import { useViewport } from '@xyflow/react';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { withKey } from '@/components/navigation/shortcuts';
import { Button } from '@/components/ui/button';
import { StateLabel } from '@/components/ui/state-label';
import { useRoom } from '@/components/ui/use-room';
import type { Screen } from '@/lib/api/screen';
import { own } from '@/lib/k8s/json';
import { counted, listed } from '@/lib/k8s/text';
import type { Layout } from '@/lib/layout/layout';
import { isInView } from '@/lib/layout/viewport';
import { toneOf } from '@/lib/views/map/card-face';

function selectDegraded({ map }: Screen): string[] {
  return Object.values(map?.cards ?? {}).flatMap((card) => (toneOf(card) === 'degraded' ? card.key : []));
}

function selectLitNames({ map }: Screen): Record<string, string> {
  return Object.fromEntries((map?.lit ?? []).map((key) => [key, map?.cards[key]?.name ?? key]));
}

/** A large map opens on one part. This summarizes the cards that are out of view, so that none goes unnoticed. */
export function OutOfView({ layout, onFit }: { layout: Layout; onFit: () => void }): ReactNode {
  const [measure, pane] = useRoom();
  const viewport = useViewport();
  const degraded = useScreen(selectDegraded) ?? [];
  const hidden = [...layout.boxes].filter(([, box]) => pane && !isInView(box, pane, viewport));
  const troubled = hidden.filter(([key]) => degraded.includes(key)).length;
  // The cards that a walkthrough step highlights are named if they are out of view.
  const litNames = useScreen(selectLitNames) ?? {};
  const missed = hidden.flatMap(([key]) => own(litNames, key) ?? []);
  return (
    <div ref={measure} className="pointer-events-none absolute inset-0">
      {hidden.length > 0 && (
        <Button
          title={withKey('Fit the whole map', 'fit')}
          onClick={onFit}
          className="pointer-events-auto absolute right-2 bottom-6 max-w-[calc(100%-1rem)] text-muted shadow-card"
        >
          {counted(hidden.length, 'card')} out of view
          {missed.length > 0 && (
            <span
              data-lit-out-of-view={missed.length}
              title={listed(missed, Infinity)}
              className="truncate text-accent"
            >
              including {listed(missed)}
            </span>
          )}
          {troubled > 0 && <StateLabel state="degraded" count={troubled} />}
        </Button>
      )}
    </div>
  );
}
