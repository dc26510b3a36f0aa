'use client';
import { useQueryClient, type Query, type QueryClient } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { KEYS, type HeldStatus } from '@/components/live/follow-screen';
import { useLink, useSourceStatus } from '@/components/live/live-screen';
import { lockOutOf } from './refusals';

/** Queries that need no reset: the stream replaces screens, and a layout is derived from its screen. */
const FOLLOWS_STREAM = new Set<unknown>([KEYS.screens[0], 'layout']);
/** Queries that hold no cluster objects, and so survive a change of rights. */
const KEPT = new Set<unknown>([KEYS.link[0], KEYS.status(undefined)[0], 'clusters']);

/**
 * When the viewer's rights change, resets every query that was fetched outside the stream. Returns a counter of those
 * changes, to use as a `key` on components that keep cluster data in their own state.
 */
export function useScopeEpoch(): number {
  const client = useQueryClient();
  // The status is the stream's `coverage` event.
  const status: (HeldStatus & { scope?: string }) | undefined = useSourceStatus();
  const cluster = status?.source.name;
  const scope = lockOutOf(useLink()) ? 'refused' : status?.scope;
  const known = useRef(new Map<string, string>());
  const [epoch, setEpoch] = useState(0);
  useEffect(() => {
    if (cluster === undefined || scope === undefined) return;
    const before = known.current.get(cluster) ?? scope;
    known.current.set(cluster, scope);
    if (before === scope) return;
    dropAnswers(client);
    setEpoch((count) => count + 1);
  }, [client, cluster, scope]);
  return epoch;
}

function dropAnswers(client: QueryClient): void {
  const isStreamed = ({ queryKey }: Query): boolean => FOLLOWS_STREAM.has(queryKey[0]);
  client.removeQueries({ predicate: (query) => isStreamed(query) && query.getObserversCount() === 0 });
  // Invalidating would keep the old data on screen during the refetch, and for ever if the refetch were refused.
  void client.resetQueries({ predicate: (query) => !isStreamed(query) && !KEPT.has(query.queryKey[0]) });
}
