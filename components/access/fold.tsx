'use client';
import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';

/** A collapsible part of the Access tab. `unfold=` in the URL lists the open parts. */
export function Fold({ name, label, children }: { name: string; label: string; children: ReactNode }): ReactNode {
  const location = useLocation();
  const open = location.get('unfold')?.split(',') ?? [];
  const isOpen = open.includes(name);
  const toggled = isOpen ? open.filter((each) => each !== name) : [...open, name];
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => location.go(location.with({ unfold: toggled.join() || undefined }), { replace: true })}
        className="flex items-center gap-1.5 text-left text-xs text-muted hover:text-ink"
      >
        <ChevronRight size={14} aria-hidden className={clsx('shrink-0', isOpen && 'rotate-90')} />
        {label}
      </button>
      {isOpen && children}
    </>
  );
}
