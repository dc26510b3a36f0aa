'use client';
import { Command } from 'cmdk';
import { Check, ChevronDown, type LucideIcon } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { MENU_ITEM, PopoverPanel } from './floating';
import { LongName } from './long-name';

const MOST_SHOWN = 100;

type Option = { value: string; label: string };
type Props = {
  label: string;
  icon: LucideIcon;
  current: Option;
  /** Undefined while the options load. */
  options: Option[] | undefined;
  /** An action button below the options. */
  footer?: { label: string; detail: string; icon: LucideIcon; onPick(): void };
  onOpen?(): void;
  onPick(value: string): void;
};

/** A button that opens a list to filter and choose from. */
export function Picker(props: Props): ReactNode {
  const { label, icon: Icon, current, options, footer } = props;
  const [isOpen, setOpen] = useState(false);
  const [text, setText] = useState('');
  const matching = options?.filter((option) => option.label.toLowerCase().includes(text.trim().toLowerCase())) ?? [];
  const toggle = (open: boolean): void => {
    setOpen(open);
    setText('');
    if (open) props.onOpen?.();
  };
  return (
    <Popover.Root open={isOpen} onOpenChange={toggle}>
      <Popover.Trigger
        aria-label={`${label}: ${current.label}`}
        className="flex h-8 max-w-64 min-w-0 items-center gap-2 rounded-md px-2 font-medium hover:bg-sunken max-sm:gap-1 max-sm:px-1.5"
      >
        <Icon size={15} aria-hidden className="shrink-0 text-muted max-sm:hidden" />
        <LongName name={current.label} />
        <ChevronDown size={13} aria-hidden className="shrink-0 text-muted" />
      </Popover.Trigger>
      <PopoverPanel label={label} align="start" className="w-80">
        <Command label={label} shouldFilter={false}>
          <Command.Input
            value={text}
            onValueChange={setText}
            placeholder={`Find ${/^[AEIOU]/.test(label) ? 'an' : 'a'} ${label.toLowerCase()}`}
            className="h-10 w-full border-b px-3 outline-none placeholder:text-muted"
          />
          <Command.List className="max-h-80 overflow-y-auto p-1">
            {matching.slice(0, MOST_SHOWN).map((option) => (
              <Command.Item
                key={option.value}
                value={`option ${option.value}`}
                className={MENU_ITEM}
                onSelect={() => {
                  toggle(false);
                  props.onPick(option.value);
                }}
              >
                <LongName name={option.label} className="grow" />
                {option.value === current.value && <Check size={14} aria-hidden className="shrink-0 text-accent" />}
              </Command.Item>
            ))}
          </Command.List>
          {matching.length === 0 && <p className="px-3 pb-3 text-muted">{options ? 'None matches.' : 'Loading…'}</p>}
          {matching.length > MOST_SHOWN && (
            <p className="border-t px-3 py-2 text-xs text-muted">
              {matching.length - MOST_SHOWN} more. Type to narrow the list.
            </p>
          )}
        </Command>
        {footer && (
          <div className="border-t p-1">
            <button
              type="button"
              className="flex w-full items-center gap-2 rounded-md px-2 py-1.5 -outline-offset-2 hover:bg-sunken"
              onClick={() => {
                toggle(false);
                footer.onPick();
              }}
            >
              <footer.icon size={15} aria-hidden className="shrink-0 text-muted" />
              <span className="grow text-left font-medium">{footer.label}</span>
              <span className="text-xs text-muted">{footer.detail}</span>
            </button>
          </div>
        )}
      </PopoverPanel>
    </Popover.Root>
  );
}
