'use client';
import { useSyncExternalStore } from 'react';
import { useAccount } from './account-context';

/** Values that `localStorage` refused, kept in memory for the life of the page. */
const unstored = new Map<string, string>();

export function readStored(key: string): string | null {
  try {
    return unstored.get(key) ?? localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function store(key: string, text: string): void {
  try {
    localStorage.setItem(key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
  // Browsers fire `storage` only in other tabs, so fire it in this one too.
  window.dispatchEvent(new Event('storage'));
}

function subscribe(onChange: () => void): () => void {
  window.addEventListener('storage', onChange);
  return () => window.removeEventListener('storage', onChange);
}

/** Each signed-in user gets their own storage key, because stored values name objects that others may not see. */
export function useOwnKey(key: string): string {
  const user = useAccount()?.user;
  return user === undefined ? key : JSON.stringify([key, user]);
}

/** A text in `localStorage`, shared by all of this browser's tabs. `isKept` is whether it will outlast the page. */
export function useStored(key: string): { text: string | null; isKept: boolean } {
  const text = useSyncExternalStore(
    subscribe,
    () => readStored(key),
    () => null,
  );
  return { text, isKept: !unstored.has(key) };
}
