'use client';
import { useEffect } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { layoutEngine } from './layout-engine';

const AFTER_FIRST_DRAW_MS = 300;

/**
 * The layout worker needs a core for about a second to start, so other pages start it only after they have rendered.
 */
export function useWarmLayout(): void {
  const hasScreen = useScreen(() => true) ?? false;
  useEffect(() => {
    const timer = hasScreen ? setTimeout(layoutEngine, AFTER_FIRST_DRAW_MS) : undefined;
    return () => clearTimeout(timer);
  }, [hasScreen]);
}
