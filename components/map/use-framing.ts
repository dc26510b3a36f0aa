'use client';
import { useEffect, useEffectEvent, useRef, type RefObject } from 'react';
import type { Layout } from '@/lib/layout/layout';

/** Calls back to fit the highlighted cards in view, whenever they, their positions or the pane's size change. */
export function useFraming(
  lit: readonly string[] | undefined,
  layout: Layout,
  pane: RefObject<HTMLElement | null>,
  frame: (isNewSubject: boolean) => void,
): void {
  const subject = lit?.join('\n');
  const framed = useRef(subject);
  const onChange = useEffectEvent(() => {
    frame(framed.current !== subject);
    framed.current = subject;
  });
  useEffect(() => {
    if (subject === undefined || pane.current === null) return;
    // An observer also reports once when it starts.
    const observer = new ResizeObserver(() => onChange());
    observer.observe(pane.current);
    return () => observer.disconnect();
  }, [subject, layout, pane]);
}
