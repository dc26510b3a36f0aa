'use client';
import { SearchIcon } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { DialogPanel } from '@/components/ui/floating';
import { KeyCap } from '@/components/ui/key-cap';
import { SearchBox } from './search-box';

export function Search(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useShortcut('search', () => setOpen(!isOpen));
  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <Dialog.Trigger className="flex h-8 shrink-0 items-center gap-2 rounded-md border bg-canvas px-2.5 text-muted hover:border-line-strong lg:w-64">
        <SearchIcon size={14} aria-hidden />
        <span className="grow text-left max-sm:sr-only">Search</span>
        <span className="contents max-sm:hidden">
          <KeyCap aria-hidden>/</KeyCap>
        </span>
      </Dialog.Trigger>
      <DialogPanel label="Search">
        <SearchBox onDone={() => setOpen(false)} />
      </DialogPanel>
    </Dialog.Root>
  );
}
