'use client';
import { useSyncExternalStore } from 'react';
import { useAccount } from '@/components/frame/account-context';

/** What the browser refused to store, so that it lasts at least as long as the page. */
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
  // Browsers tell only the other tabs.
  window.dispatchEvent(new Event('storage'));
}

function subscribe(onChange: () => void): () => void {
  window.addEventListener('storage', onChange);
  return () => window.removeEventListener('storage', onChange);
}

/** Users who sign in on one browser each get their own key, since what is stored names objects that they may see. */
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
