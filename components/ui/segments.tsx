import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';

type Segment = { key: string; href: string; title?: string; content: ReactNode };

/** A row of links of which one is chosen. */
export function Segments({
  label,
  segments,
  current,
}: {
  label: string;
  segments: Segment[];
  current: string;
}): ReactNode {
  return (
    <nav
      aria-label={label}
      className="flex max-w-full shrink-0 flex-wrap items-center rounded-lg bg-sunken p-0.5 text-xs"
    >
      {segments.map(({ key, href, title, content }) => (
        <AppLink
          key={key}
          href={href}
          title={title}
          aria-current={key === current ? 'true' : undefined}
          className={clsx(
            'flex h-6 items-center gap-1.5 rounded-md px-2 font-medium whitespace-nowrap',
            key === current ? 'bg-surface shadow-card' : 'text-muted hover:text-ink',
          )}
        >
          {content}
        </AppLink>
      ))}
    </nav>
  );
}
