'use client';
import { useSyncExternalStore } from 'react';

const neverChanges = (): (() => void) => () => undefined;

/** False on the server, and in the browser until React has attached its handlers. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
}
