import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

export const BUTTON =
  'inline-flex h-7 shrink-0 items-center gap-1.5 rounded-md border bg-surface px-2.5 text-xs font-medium whitespace-nowrap hover:bg-sunken';

/** The style of a page's primary action. */
export const MAIN_BUTTON =
  'inline-flex h-7 shrink-0 items-center gap-1.5 rounded-md bg-accent px-3 text-xs font-semibold whitespace-nowrap text-surface hover:opacity-90';

export function Button({ className, ...props }: ComponentProps<'button'>): ReactNode {
  return <button type="button" className={clsx(BUTTON, className)} {...props} />;
}

export function IconButton({
  icon: Icon,
  label,
  className,
  ...props
}: ComponentProps<'button'> & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={clsx(
        'grid size-7 shrink-0 place-items-center rounded-md text-muted hover:bg-sunken hover:text-ink',
        className,
      )}
      {...props}
    >
      <Icon size={15} aria-hidden />
    </button>
  );
}
