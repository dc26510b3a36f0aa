'use client';
import { Keyboard, X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { Fragment, useState, type ReactNode } from 'react';
import { capsOf, SHORTCUTS, withKey, type Shortcut } from '@/components/navigation/shortcuts';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { IconButton } from '@/components/ui/button';
import { DialogPanel } from '@/components/ui/floating';
import { KeyCap } from '@/components/ui/key-cap';
import { groupBy } from '@/lib/k8s/collections';

const GROUPS = [...groupBy(Object.values<Shortcut>(SHORTCUTS), ({ where }) => where)];

export function ShortcutList(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useShortcut('help', () => setOpen(true));
  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <IconButton icon={Keyboard} label={withKey('Keyboard shortcuts', 'help')} />
      </Dialog.Trigger>
      <DialogPanel label="Keyboard shortcuts">
        <header className="flex h-11 items-center justify-between border-b pr-2 pl-5">
          <p aria-hidden className="text-base font-semibold">
            Keyboard shortcuts
          </p>
          <Dialog.Close asChild>
            <IconButton icon={X} label="Close" />
          </Dialog.Close>
        </header>
        <div className="gap-10 px-5 pt-4 sm:columns-2">
          {GROUPS.map(([where, shortcuts]) => (
            <section key={where} className="break-inside-avoid pb-4">
              <h3 className="mb-1 text-xs font-semibold text-muted">{where}</h3>
              <dl>
                {shortcuts.map(({ keys, does }) => (
                  <div key={does} className="flex min-h-6.5 items-center justify-between gap-3">
                    <dt>{does}</dt>
                    <dd className="flex items-center gap-1 text-2xs text-muted">
                      <Keys keys={keys} />
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
        <p className="border-t bg-canvas px-5 py-2.5 text-xs text-muted">
          Tab reaches every card, link and control, and Enter opens it.
        </p>
      </DialogPanel>
    </Dialog.Root>
  );
}

/** Two keys are alternatives. More are a family, such as the four arrows, whose modifier is shown once. */
function Keys({ keys }: Pick<Shortcut, 'keys'>): ReactNode {
  const choices = keys.length > 2 ? [[...new Set(keys.flatMap(capsOf))]] : keys.map(capsOf);
  return choices.map((caps, index) => (
    <Fragment key={index}>
      {index > 0 && ' or '}
      {caps.map((cap) => (
        <KeyCap key={cap}>{cap}</KeyCap>
      ))}
    </Fragment>
  ));
}
