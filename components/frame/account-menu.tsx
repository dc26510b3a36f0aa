'use client';
import { useMutation } from '@tanstack/react-query';
import { KeyRound, LogOut } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { signOut } from '@/components/live/sign-in';
import { Button } from '@/components/ui/button';
import { PopoverPanel } from '@/components/ui/floating';
import type { Account } from '@/lib/api/account';

/** The first letter after a prefix such as "oidc:" or "https://issuer#". */
function initialOf(user: string): string {
  return /[\p{L}\p{N}]/u.exec(user.replace(/^.*[:#]/, ''))?.[0].toUpperCase() ?? '?';
}

/** Names are shown as RBAC sees them, so that they can be copied into a role binding. */
export function AccountMenu({ account: { mode, user, groups = [] } }: { account: Account }): ReactNode {
  const { mutate, error } = useMutation({ mutationFn: signOut });
  const label = user === undefined ? 'Signed in with the access token' : `Signed in as ${user}`;
  return (
    <Popover.Root>
      <Popover.Trigger
        aria-label={label}
        title={label}
        className="ml-1 grid size-7 shrink-0 place-items-center rounded-full border border-tone bg-tint text-xs font-semibold text-tone tone-accent"
      >
        {user === undefined ? <KeyRound size={14} aria-hidden /> : initialOf(user)}
      </Popover.Trigger>
      <PopoverPanel label="Account" className="flex w-72 flex-col gap-3 p-4">
        <div>
          <p className="text-xs text-muted">Signed in {user === undefined ? 'with' : 'as'}</p>
          <p className="font-semibold wrap-anywhere">{user ?? 'The access token'}</p>
        </div>
        {groups.length > 0 && (
          <div className="text-xs">
            <p className="text-muted">Groups</p>
            <ul aria-label="Groups" className="mt-1 flex max-h-40 flex-wrap gap-1 overflow-y-auto">
              {groups.map((group) => (
                <li key={group} className="rounded bg-sunken px-1.5 py-0.5 font-mono text-2xs wrap-anywhere">
                  {group}
                </li>
              ))}
            </ul>
          </div>
        )}
        <p className="text-xs text-muted">
          {user === undefined
            ? 'Everyone who has it sees all that Driftmap can read.'
            : 'You see what your roles in the cluster let you read.'}
        </p>
        <div className="border-t pt-3 text-xs">
          {mode === 'proxy' ? (
            <p className="text-muted">The proxy in front of Driftmap signed you in, so sign out there.</p>
          ) : (
            <Button onClick={() => mutate()}>
              <LogOut size={13} aria-hidden />
              Sign out
            </Button>
          )}
          {error && (
            <p role="alert" className="mt-2 text-degraded">
              {error.message}
            </p>
          )}
        </div>
      </PopoverPanel>
    </Popover.Root>
  );
}
