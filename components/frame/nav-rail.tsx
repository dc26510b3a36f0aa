'use client';
import clsx from 'clsx';
import { SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { entryOf, PAGES } from '@/components/navigation/pages';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { IconButton } from '@/components/ui/button';
import { THEME_COOKIE } from '@/lib/api/theme-cookie';
import { ShortcutList } from './shortcut-list';

const YEAR_SECONDS = 365 * 24 * 3600;

function toggleTheme(): void {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const theme = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  // Choosing the theme that matches the system's clears the override.
  root.dataset.theme = theme === system ? '' : theme;
  document.cookie = `${THEME_COOKIE}=${root.dataset.theme}; Path=/; Max-Age=${YEAR_SECONDS}; SameSite=Lax`;
}

export function NavRail(): ReactNode {
  const location = useLocation();
  const attention = useScreen((screen) => screen.attention) ?? 0;
  const hrefOf = (path: string): string => location.to(path, { namespace: location.namespace });
  useShortcut('page', ({ key }) => location.go(hrefOf(PAGES[Number(key) - 1]?.path ?? '/')));
  return (
    <nav
      aria-label="Pages"
      className="flex w-16 shrink-0 flex-col items-center gap-1 border-r bg-surface sm:pb-3 max-sm:w-full max-sm:flex-row max-sm:gap-0 max-sm:border-t max-sm:border-r-0 max-sm:p-1"
    >
      <AppLink href={location.to('/')} className="grid h-12 place-items-center max-sm:hidden">
        <img src="/icon.svg" alt="Driftmap" width={26} height={26} />
      </AppLink>
      {PAGES.map(({ path, title, icon: Icon }) => {
        const isCurrent = path === entryOf(location.pathname);
        return (
          <AppLink
            key={path}
            href={hrefOf(path)}
            aria-current={isCurrent ? 'page' : undefined}
            className={clsx(
              'relative flex w-14 flex-col items-center gap-1 rounded-lg pt-2 pb-1.5 text-[10px] leading-3 font-medium max-sm:w-auto max-sm:grow max-sm:text-[9px]',
              isCurrent ? 'bg-tint text-accent tone-accent' : 'text-muted hover:bg-sunken hover:text-ink',
            )}
          >
            <Icon size={18} aria-hidden />
            {title}
            {path === '/' && attention > 0 && (
              <span
                title={`${attention} to look at`}
                className="absolute top-0.5 right-1.5 min-w-4 rounded-full bg-degraded px-1 text-center leading-4 font-semibold text-surface"
              >
                {attention > 99 ? '99+' : attention}
              </span>
            )}
          </AppLink>
        );
      })}
      <div className="flex grow flex-col justify-end gap-1 max-sm:hidden">
        <ShortcutList />
        <IconButton icon={SunMoon} label="Switch between light and dark" onClick={toggleTheme} />
      </div>
    </nav>
  );
}
