import type { Metadata } from 'next';
import { cookies, headers } from 'next/headers';
import type { ReactNode } from 'react';
import { AccountProvider } from '@/components/account/account-context';
import { Frame } from '@/components/frame/frame';
import { LocationProvider } from '@/components/navigation/location-provider';
import { ACCOUNT_HEADER, type Account } from '@/lib/api/account';
import { THEME_COOKIE } from '@/lib/api/theme-cookie';
import './globals.css';

export const metadata: Metadata = { icons: '/icon.svg' };

/** Reading the request also keeps every page dynamic, which the script nonce needs. */
export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = (await cookies()).get(THEME_COOKIE)?.value;
  const sent = (await headers()).get(ACCOUNT_HEADER);
  const account = sent ? (JSON.parse(decodeURIComponent(sent)) as Account) : undefined;
  return (
    <html lang="en" data-theme={theme}>
      <body className="bg-canvas font-sans text-sm text-ink antialiased">
        <AccountProvider account={account}>
          <LocationProvider>
            <Frame account={account}>{children}</Frame>
          </LocationProvider>
        </AccountProvider>
      </body>
    </html>
  );
}
