'use client';
import { useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { withKey } from '@/components/navigation/shortcuts';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { IconButton } from '@/components/ui/button';
import { glide } from './motion';

const QUICK_MS = 120;
const PAN_STEP = 160;

export function ZoomControls({ onMove, onFit }: { onMove: () => void; onFit: () => void }): ReactNode {
  const flow = useReactFlow();
  const zoomIn = (): void => {
    onMove();
    void flow.zoomIn(glide(QUICK_MS));
  };
  const zoomOut = (): void => {
    onMove();
    void flow.zoomOut(glide(QUICK_MS));
  };
  useShortcut('zoomIn', zoomIn);
  useShortcut('zoomOut', zoomOut);
  useShortcut('fit', onFit);
  useShortcut('pan', ({ key }) => {
    onMove();
    const { x, y, zoom } = flow.getViewport();
    const step = (back: string, on: string): number => PAN_STEP * (Number(key === back) - Number(key === on));
    void flow.setViewport(
      { x: x + step('ArrowLeft', 'ArrowRight'), y: y + step('ArrowUp', 'ArrowDown'), zoom },
      glide(QUICK_MS),
    );
  });
  return (
    <div className="flex">
      <IconButton icon={Minus} label={withKey('Zoom out', 'zoomOut')} onClick={zoomOut} />
      <IconButton icon={Plus} label={withKey('Zoom in', 'zoomIn')} onClick={zoomIn} />
      <IconButton icon={Maximize} label={withKey('Fit the whole map', 'fit')} onClick={onFit} />
    </div>
  );
}
