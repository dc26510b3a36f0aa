import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Playback, SourceInfo } from '@/lib/k8s/source-info';
import type { ClusterClient } from './cluster/connect/client';
import type { Redactor } from './redaction/redactor';

/** What the engine's Redactor makes of an object. */
export type Redacted = 'unchanged' | { json: string };

/** `json` is the text of an upsert's object. It and `redacted` save the engine work, where the source has them at hand. */
export type Emit = (event: SourceEvent, json?: string, redacted?: Redacted) => void;

export type Player = { playback(): Playback; pause(): void; play(): void };

/** Where objects come from: a cluster, files or a recording. */
export type Source = {
  readonly info: SourceInfo;
  /** The API server. Only a live cluster has one. */
  readonly api?: ClusterClient;
  /** For a source that first replays its past: resolves when the replay reaches the present. */
  readonly opened?: Promise<void>;
  /** For a recording that opens before its end. */
  readonly player?: Player;
  /** The source's present, in milliseconds: the clock for a cluster, the newest timestamp for files. */
  now(): number;
  /**
   * Emits until the source is exhausted or the signal aborts, and resolves only when all of its work has stopped.
   * Objects are emitted unredacted, and the engine redacts them, with `redactor`. Errors are emitted too, never thrown.
   */
  run(emit: Emit, signal: AbortSignal, redactor?: Redactor): Promise<void>;
};
