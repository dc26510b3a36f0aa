'use client';
import { useEffect, useRef } from 'react';

/** `start` leaves a running delay alone, and `restart` begins it again. */
type Delayed = { start: () => void; restart: () => void };

/** Runs the latest `work` after a delay, unless the component has unmounted. */
export function useDelayed(work: () => void, delayMs: number): Delayed {
  const latest = useRef(work);
  const timer = useRef<number>(undefined);
  useEffect(() => {
    latest.current = work;
  });
  useEffect(() => () => clearTimeout(timer.current), []);
  const restart = (): void => {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      timer.current = undefined;
      latest.current();
    }, delayMs);
  };
  const start = (): void => {
    if (timer.current === undefined) restart();
  };
  return { start, restart };
}
