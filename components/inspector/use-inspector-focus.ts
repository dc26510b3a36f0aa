'use client';
import { useEffect, useRef, type FocusEvent, type RefObject } from 'react';
import { focusMain } from '@/components/frame/main';
import { useShortcut } from '@/components/navigation/use-shortcut';
import type { ObjectId } from '@/lib/k8s/identity';

type InspectorFocus = {
  onFocus: (event: FocusEvent) => void;
  /** Gives the focus back to where it came from, if the inspector has it. */
  leave: () => void;
};

/** Opening the inspector leaves the focus on the card, so that the next is one Tab away. A key moves it in and back. */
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
  // A link to another object goes away with the one that it was in, and the focus with it.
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
