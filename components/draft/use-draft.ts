'use client';
import { useMemo } from 'react';
import { store, useOwnKey, useStored } from '@/components/account/use-stored';
import { draftSchema, EMPTY_DRAFT, type Draft } from '@/lib/learn/authored/draft';

const STORAGE_KEY = 'driftmap.draft.v1';

function parsed(json: string | null): Draft {
  try {
    return draftSchema.parse(JSON.parse(json ?? ''));
  } catch {
    return EMPTY_DRAFT;
  }
}

/** One draft for each user, in all of this browser's tabs. */
export function useDraft(): { draft: Draft; save: (draft: Draft) => void; isKept: boolean } {
  const key = useOwnKey(STORAGE_KEY);
  const { text, isKept } = useStored(key);
  const save = (draft: Draft): void => store(key, JSON.stringify(draft));
  return { draft: useMemo(() => parsed(text), [text]), save, isKept };
}
