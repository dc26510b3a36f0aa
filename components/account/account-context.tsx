'use client';
import { createContext, use, type ReactNode } from 'react';
import type { Account } from '@/lib/api/account';

const AccountContext = createContext<Account | undefined>(undefined);

export function AccountProvider({ account, children }: { account?: Account; children: ReactNode }): ReactNode {
  return <AccountContext value={account}>{children}</AccountContext>;
}

/** Undefined when sign-in is off. */
export function useAccount(): Account | undefined {
  return use(AccountContext);
}
