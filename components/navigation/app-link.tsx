'use client';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { useLocation } from './use-location';

/** A real link, so that it can open in a new tab. A plain click navigates without reloading the page. */
export function AppLink({ href, ...props }: Omit<ComponentProps<'a'>, 'onClick'> & { href: string }): ReactNode {
  const location = useLocation();
  const onClick = (event: MouseEvent): void => {
    event.stopPropagation();
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (href !== location.with({})) location.go(href);
  };
  return <a href={href} onClick={onClick} {...props} />;
}
