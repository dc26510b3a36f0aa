'use client';
import type { ReactNode } from 'react';
import { useWarmLayout } from '@/components/map/use-warm-layout';
import { focusMain, MAIN_ID } from '@/components/navigation/focus-main';

export function Main({ children }: { children: ReactNode }): ReactNode {
  useWarmLayout();
  return (
    <main id={MAIN_ID} tabIndex={-1} className="@container flex min-h-0 min-w-0 flex-1 flex-col outline-none">
      {children}
    </main>
  );
}

export function SkipLink(): ReactNode {
  return (
    <a
      href={`#${MAIN_ID}`}
      onClick={(event) => {
        // Following the link would add an entry to the browser's history.
        event.preventDefault();
        focusMain();
      }}
      className="fixed top-2 left-2 z-50 rounded-md bg-accent px-3 py-1.5 font-semibold text-surface not-focus:-translate-y-16"
    >
      Skip to the page
    </a>
  );
}
