'use client';
import { useCallback, useState, type RefCallback } from 'react';
import type { Size } from '@/lib/views/geometry';

/** The size inside an element's padding, once it has been measured. */
export function useRoom(): [RefCallback<HTMLElement>, Size | undefined] {
  const [room, setRoom] = useState<Size>();
  const measure = useCallback((element: HTMLElement) => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry) setRoom({ width: Math.floor(entry.contentRect.width), height: Math.floor(entry.contentRect.height) });
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [measure, room];
}
