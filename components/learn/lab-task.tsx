'use client';
import clsx from 'clsx';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { StateGlyph } from '@/components/ui/state-glyph';
import { TONES } from '@/components/ui/tone';
import type { Shown } from '@/lib/learn/model';
import { Command } from './step-text';

/** The pause before moving on, so that the user sees the effect on the map. */
const LINGER_MS = 1200;

type Props = { task: NonNullable<Shown['task']>; onDone: () => void };

/** Advances only when the task changes to done, so that the user can return to a step that is already done. */
export function LabTask({ task: { command, done }, onDone }: Props): ReactNode {
  const [wasOpen, setWasOpen] = useState(!done);
  if (!done && !wasOpen) setWasOpen(true);
  const moveOn = useEffectEvent(onDone);
  useEffect(() => {
    if (!done || !wasOpen) return;
    const timer = setTimeout(() => moveOn(), LINGER_MS);
    return () => clearTimeout(timer);
  }, [done, wasOpen]);
  const state = done ? 'converged' : 'progressing';
  return (
    <section aria-label="Try it" className="flex flex-col gap-2 text-sm">
      <h3>
        <strong className="font-semibold">Try it.</strong>{' '}
        <span className="text-muted">Run this in a terminal whose kubectl points at the lab.</span>
      </h3>
      <Command command={command} />
      <p role="status" className={clsx('flex items-center gap-1.5 text-xs font-medium text-tone', TONES[state])}>
        <StateGlyph state={state} />
        {!done
          ? 'Waiting for the cluster to show it…'
          : wasOpen
            ? 'The cluster shows it. Moving on…'
            : 'The cluster shows it already.'}
      </p>
    </section>
  );
}
