import { setImmediate, setTimeout } from 'node:timers/promises';
import { keyOf } from '@/lib/k8s/changes/items';
import { parseId, type KindKey } from '@/lib/k8s/identity';
import type { Coverage, SourceEvent } from '@/lib/k8s/source-event';
import type { Playback, SourceInfo } from '@/lib/k8s/source-info';
import { untilAborted } from '@/server/platform/tasks';
import type { Emit, Player, Source } from '@/server/sources/source';
import { isMarker, type Entry } from './format';
import { withGapsAsCoverage } from './gaps';
import type { Recording } from './read-recording';

/** `sleep` resolves early when the signal aborts. */
export type ReplayClock = { now(): number; sleep(milliseconds: number, signal: AbortSignal): Promise<void> };
export type ReplayOptions = {
  namespaces?: readonly string[];
  clock?: ReplayClock;
  /** How many milliseconds after the first sync the replay starts. Infinity starts at the end. */
  past?: number;
};

const ENTRIES_PER_SLICE = 100;
/** A longer timer would overflow and fire at once. */
const LONGEST_SLEEP = 2 ** 31 - 1;

const REAL_CLOCK: ReplayClock = {
  now: () => performance.now(),
  sleep: (milliseconds, signal) =>
    setTimeout(Math.min(milliseconds, LONGEST_SLEEP), undefined, { signal }).catch(() => undefined),
};

/**
 * Plays a recording: the initial state and the past at once, then each change in real time. It stays on the last state.
 */
export class Replay implements Source {
  readonly opened: Promise<void>;
  readonly player?: Player;
  private markOpened = (): void => undefined;
  private readonly startedAt: number;
  private readonly clock: ReplayClock;
  private readonly namespaces: readonly string[];
  private readonly clusterScoped = new Set<KindKey>();
  /** The entries up to this time are the first sync. */
  private readonly ready: number;
  /** The entries up to this time are emitted at once, each with its recorded time. */
  private readonly opening: number;
  private readonly end: number;
  /** The clock's reading when playback began, plus the length of each pause since. */
  private playingSince?: number;
  private paused?: { since: number; ended: Promise<void>; end: () => void };
  /** The time of the next entry. The replay's clock never passes it. */
  private horizon: number;

  constructor(
    readonly info: SourceInfo,
    private readonly recording: Recording,
    { namespaces = [], clock = REAL_CLOCK, past = 0 }: ReplayOptions,
  ) {
    const { header, entries } = recording;
    this.startedAt = Date.parse(header.startedAt);
    this.clock = clock;
    this.namespaces = namespaces;
    this.ready = (entries.find(({ type }) => type === 'ready') ?? entries.at(-1))?.at ?? 0;
    this.end = entries.at(-1)?.at ?? 0;
    this.opening = Math.min(this.ready + past, this.end);
    if (this.opening < this.end) this.player = this;
    this.horizon = this.ready;
    this.opened = new Promise((resolve) => (this.markOpened = resolve));
  }

  now(): number {
    return this.startedAt + Math.min(Math.floor(this.position()), this.horizon);
  }

  playback(): Playback {
    const state = this.position() >= this.end ? 'ended' : this.paused ? 'paused' : 'playing';
    return { state, at: this.now(), to: this.startedAt + this.end };
  }

  pause(): void {
    if (this.paused) return;
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.paused = { since: this.clock.now(), ended, end };
  }

  play(): void {
    if (this.paused === undefined) return;
    if (this.playingSince !== undefined) this.playingSince += this.clock.now() - this.paused.since;
    this.paused.end();
    this.paused = undefined;
  }

  async run(emit: Emit, signal: AbortSignal): Promise<void> {
    const { damage } = this.recording;
    const entries = withGapsAsCoverage(this.recording.entries, this.startedAt);
    if (damage) emit({ type: 'unreadable', problem: damage });
    for (const [index, { at, ...event }] of entries.entries()) {
      this.horizon = Math.max(at, this.ready);
      if (index % ENTRIES_PER_SLICE === 0) await setImmediate();
      if (at > this.opening) {
        this.playingSince ??= this.reading();
        this.markOpened();
      }
      while (at > this.position() && !signal.aborted) {
        if (this.paused) await untilAborted(this.paused.ended, signal).catch(() => undefined);
        else await this.clock.sleep(at - this.position(), signal);
      }
      if (signal.aborted) return;
      if (!isMarker(event)) this.narrowed(event).forEach((part) => emit(part));
    }
    if (!entries.some(({ type }) => type === 'ready')) {
      for (const event of unfinishedSync(entries)) this.narrowed(event).forEach((part) => emit(part));
    }
    this.markOpened();
  }

  private position(): number {
    return this.opening + (this.playingSince === undefined ? 0 : this.reading() - this.playingSince);
  }

  /** The clock stands still during a pause. */
  private reading(): number {
    return this.paused?.since ?? this.clock.now();
  }

  /** The events that a source limited to these namespaces would have emitted. */
  private narrowed(event: SourceEvent): SourceEvent[] {
    if (this.namespaces.length === 0) return [event];
    const isWithin = (namespace: string | null | undefined): boolean =>
      !namespace || this.namespaces.includes(namespace);
    const within = (namespace: string | null | undefined): SourceEvent[] => (isWithin(namespace) ? [event] : []);
    if (event.type === 'desired') {
      return [{ ...event, changed: event.changed.filter(({ object }) => isWithin(object.metadata.namespace)) }];
    }
    if (event.type === 'upsert') return within(event.object.metadata.namespace);
    if (event.type === 'delete') return within(parseId(event.id).namespace);
    if (event.type !== 'coverage') return [event];
    const { coverage } = event;
    if (coverage.namespace !== null || this.isClusterScoped(coverage)) return within(coverage.namespace);
    return this.namespaces.map((namespace) => ({ type: 'coverage', coverage: { ...coverage, namespace } }));
  }

  private isClusterScoped({ kind, resource }: Coverage): boolean {
    if (resource?.namespaced === false) this.clusterScoped.add(kind);
    return this.clusterScoped.has(kind);
  }
}

/** Ends the sync of a recording that stopped during its first sync, which would otherwise show as loading forever. */
function unfinishedSync(entries: readonly Entry[]): SourceEvent[] {
  const latest = new Map<string, Coverage>();
  for (const entry of entries) {
    if (entry.type === 'coverage') latest.set(keyOf(entry), entry.coverage);
  }
  const message = 'The recording stops before this kind was listed.';
  return [
    ...[...latest.values()]
      .filter(({ status }) => status === 'syncing')
      .map((coverage): SourceEvent => ({
        type: 'coverage',
        coverage: { ...coverage, status: 'unavailable', message },
      })),
    { type: 'connection', connection: { status: 'connected' } },
  ];
}
