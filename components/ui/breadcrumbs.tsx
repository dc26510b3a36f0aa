import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';

export type Crumb = { title: string; href: string };

type Props = { label: string; above: Crumb[]; title: string; className?: string };

/** The levels above a page, then its title. */
export function Breadcrumbs({ label, above, title, className }: Props): ReactNode {
  return (
    <nav aria-label={label} className={clsx('flex min-w-0 grow basis-32 items-center gap-1', className)}>
      {above.map((crumb) => (
        <span key={crumb.href} className="flex max-w-48 shrink-0 items-center gap-1 text-muted max-sm:max-w-28">
          <AppLink href={crumb.href} className="truncate hover:text-ink hover:underline">
            {crumb.title}
          </AppLink>
          <ChevronRight size={13} aria-hidden className="shrink-0" />
        </span>
      ))}
      <h1 title={title} className="truncate font-semibold">
        {title}
      </h1>
    </nav>
  );
}
