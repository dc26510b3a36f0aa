'use client';
import { Check, Group } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import { MENU_ITEM, MenuPanel } from '@/components/ui/floating';
import { unique } from '@/lib/k8s/collections';

function nameOf(group: string): string {
  return group === 'node' ? 'Node' : group.replace(':', ' ');
}

export function GroupMenu(): ReactNode {
  const location = useLocation();
  const offered = useScreen(({ map, playing }) => (playing ? undefined : map?.groupings)) ?? [];
  const isGrouped = useScreen(({ map }) => map?.frames !== undefined);
  const current = isGrouped ? location.get('group') : undefined;
  const groups = unique([...offered, ...(current === undefined ? [] : [current])]);
  // A list has no frames, so it shows this menu only to undo a grouping, which can also change its cards.
  if (groups.length === 0 || (location.get('as') === 'list' && current === undefined)) return null;
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <Button className={current === undefined ? 'text-ink' : 'bg-tint text-accent tone-accent'}>
          <Group size={13} aria-hidden />
          <span className="max-w-64 truncate max-sm:sr-only">
            {current === undefined ? 'Group' : `Grouped by ${nameOf(current)}`}
          </span>
        </Button>
      </DropdownMenu.Trigger>
      <MenuPanel>
        <DropdownMenu.RadioGroup
          value={current ?? ''}
          onValueChange={(group) => location.go(location.with({ group: group || undefined }))}
        >
          {['', ...groups].map((group) => (
            <DropdownMenu.RadioItem key={group} value={group} className={MENU_ITEM}>
              <span className="grow">{group === '' ? 'No groups' : `By ${nameOf(group)}`}</span>
              <DropdownMenu.ItemIndicator>
                <Check size={14} aria-hidden className="text-accent" />
              </DropdownMenu.ItemIndicator>
            </DropdownMenu.RadioItem>
          ))}
        </DropdownMenu.RadioGroup>
      </MenuPanel>
    </DropdownMenu.Root>
  );
}
