'use client';
import { useCallback, useState, type RefCallback } from 'react';
import type { Size } from '@/lib/views/geometry';

const FOOTER_HEIGHT = 36;
const RESIZE_PAUSE_MS = 200;

/**
 * The size that a map is laid out for. It is measured when the map opens and when the window is resized, but not when a
 * panel opens, so that the inspector does not rearrange the cards.
 */
export function useMapRoom(): [RefCallback<HTMLElement>, Size | undefined] {
  const [room, setRoom] = useState<Size>();
  const measure = useCallback((element: HTMLElement) => {
    const update = (): void =>
      setRoom({ width: Math.max(1, element.clientWidth), height: Math.max(1, element.clientHeight - FOOTER_HEIGHT) });
    let timer: number | undefined;
    const onResize = (): void => {
      clearTimeout(timer);
      timer = window.setTimeout(update, RESIZE_PAUSE_MS);
    };
    update();
    window.addEventListener('resize', onResize);
    return () => {
      clearTimeout(timer);
      window.removeEventListener('resize', onResize);
    };
  }, []);
  return [measure, room];
}
