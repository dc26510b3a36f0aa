'use client';
import { useEffect, useRef, type FocusEvent, type RefObject } from 'react';
import { focusMain } from '@/components/navigation/focus-main';
import { useShortcut } from '@/components/navigation/use-shortcut';
import type { ObjectId } from '@/lib/k8s/identity';

type InspectorFocus = {
  onFocus: (event: FocusEvent) => void;
  /** If the inspector has the keyboard focus, returns it to the element that had it before. */
  leave: () => void;
};

/**
 * Opening the inspector leaves the focus on the card, so the next card is one Tab away. A shortcut moves the focus in
 * and out.
 */
export function useInspectorFocus(panel: RefObject<HTMLElement | null>, id: ObjectId): InspectorFocus {
  const origin = useRef<Element | null>(null);
  const isInside = (): boolean => panel.current?.contains(document.activeElement) ?? false;
  const leave = (): void => {
    if (!isInside()) return;
    if (origin.current instanceof HTMLElement) origin.current.focus();
    if (isInside()) focusMain();
  };
  useShortcut('enterInspector', () => {
    if (isInside()) leave();
    else (panel.current?.querySelector<HTMLElement>('[role=tab][aria-selected=true]') ?? panel.current)?.focus();
  });
  // Following a link inside the inspector unmounts that link, which drops the focus, so take the focus back.
  useEffect(() => {
    if (origin.current && document.activeElement === document.body) panel.current?.focus();
  }, [panel, id]);
  return {
    leave,
    onFocus: ({ currentTarget, relatedTarget }) => {
      if (relatedTarget && !currentTarget.contains(relatedTarget)) origin.current = relatedTarget;
    },
  };
}
