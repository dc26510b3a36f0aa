'use client';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';
import { KEYS, type HeldScreen } from '@/components/live/follow-screen';
import { useViewKey } from '@/components/live/live-screen';
import { shownLayout } from '@/components/map/use-layout';
import { useLocation } from '@/components/navigation/use-location';
import { IconButton } from '@/components/ui/button';
import { download } from '@/components/ui/download';
import { MENU_ITEM, MenuPanel } from '@/components/ui/floating';
import { parseId } from '@/lib/k8s/identity';
import type { Format } from './map-file';

const FORMATS: Record<Format, string> = { svg: 'SVG', png: 'PNG', mmd: 'Mermaid', dot: 'DOT' };

export function ExportMenu(): ReactNode {
  const client = useQueryClient();
  const view = useViewKey();
  const location = useLocation();
  const { mutate, error } = useMutation({
    mutationFn: async (format: Format) => {
      const map = client.getQueryData<HeldScreen>(KEYS.screen(view))?.map;
      if (map === undefined || Object.keys(map.cards).length === 0) throw new Error('There is no map to export.');
      const focus = location.get('focus');
      const words = ['driftmap', location.namespace, focus && parseId(focus).name, location.get('lens')];
      const name = words
        .filter(Boolean)
        .join('-')
        .replace(/[^\w.-]+/g, '-');
      // Loaded on demand, because it imports React's string renderer.
      const { mapFile } = await import('./map-file');
      download(await mapFile(map, format, shownLayout(client, map)), `${name}.${format}`);
    },
  });
  return (
    <DropdownMenu.Root>
      {error && (
        <span role="alert" className="truncate text-xs text-degraded">
          {error.message}
        </span>
      )}
      <DropdownMenu.Trigger asChild>
        <IconButton icon={Download} label="Export this view" className="-ml-1" />
      </DropdownMenu.Trigger>
      <MenuPanel>
        {(Object.keys(FORMATS) as Format[]).map((format) => (
          <DropdownMenu.Item key={format} className={MENU_ITEM} onSelect={() => mutate(format)}>
            Export as {FORMATS[format]}
          </DropdownMenu.Item>
        ))}
      </MenuPanel>
    </DropdownMenu.Root>
  );
}
