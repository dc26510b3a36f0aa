'use client';
import { usePathname, useSearchParams } from 'next/navigation';
import { startTransition, useEffect, useMemo, useState, type ReactNode } from 'react';
import { followUrl } from './history';
import { locationAt, LocationContext } from './use-location';

export function LocationProvider({ children }: { children: ReactNode }): ReactNode {
  // The server has no `window`, so Next gives the first URL.
  const [pathname, setPathname] = useState(usePathname());
  const [query, setQuery] = useState(useSearchParams().toString());
  useEffect(
    () =>
      followUrl(() =>
        // A transition keeps the old page on screen while the next page's code loads.
        startTransition(() => {
          setPathname(window.location.pathname);
          setQuery(new URLSearchParams(window.location.search).toString());
        }),
      ),
    [],
  );
  const location = useMemo(() => locationAt(pathname, new URLSearchParams(query)), [pathname, query]);
  return <LocationContext value={location}>{children}</LocationContext>;
}
