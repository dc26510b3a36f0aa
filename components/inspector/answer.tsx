'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Accept } from '@/components/decide/accept';
import { AcceptedNote } from '@/components/decide/accepted-note';
import { Age } from '@/components/live/age';
import { LoopStrip } from '@/components/loops/loop-strip';
import { SuspectList } from '@/components/timeline/suspects';
import { ObjectLink } from '@/components/ui/object-link';
import { DriftIcon, SeverityIcon } from '@/components/ui/severity-icon';
import { StateGlyph } from '@/components/ui/state-glyph';
import { TONES } from '@/components/ui/tone';
import { showsState, type Presence, type State } from '@/lib/k8s/vocabulary';
import type { ObjectDetail } from '@/lib/views/object-detail';

/** Default explanations, for an object that gives no reason of its own. */
const MEANINGS: Partial<Record<State | Presence, string>> = {
  converged: 'Its status matches its spec.',
  progressing: 'Its status is on the way to its spec.',
  degraded: 'Its status falls short of its spec.',
  suspended: 'It is paused on purpose.',
  terminating: 'It is being deleted.',
  unknown: 'Its status gives no evidence either way.',
  static: 'It has no status to converge.',
  missing: 'It is referred to, and does not exist.',
  unseen: 'It is referred to, and cannot be seen.',
  implied: 'It is not an API object. It exists by being named.',
};

export function Answer({ detail }: { detail: ObjectDetail }): ReactNode {
  const { id, namespace, state, presence, reason, since, summary } = detail.node;
  const word = showsState(detail.node) ? state : presence;
  const look = presence === 'missing' ? 'degraded' : state;
  // A culprit can be healthy itself, as a full quota is. Say so, or the green state would look like the wrong object.
  const troublesOthers = detail.incidents.some(
    ({ culprit, affected }) => culprit.id === id && affected.some((each) => each.id !== id),
  );
  const meaning =
    troublesOthers && (word === 'converged' || word === 'static')
      ? 'It is not failing itself, but it is the cause of this:'
      : MEANINGS[word];
  return (
    <div className="space-y-3 px-4 py-3">
      <div data-inspected-state={word}>
        <p className={clsx('flex items-center gap-2', TONES[look])}>
          <StateGlyph state={look} size={13} />
          <span className={clsx('text-base font-semibold capitalize', look !== 'static' && 'text-tone')}>{word}</span>
          {since !== undefined && (
            <span className="shrink-0 text-xs text-muted">
              for <Age time={since} />
            </span>
          )}
          <span title={summary} className="ml-auto truncate pl-2 text-xs text-muted">
            {summary}
          </span>
        </p>
        <p className={clsx('mt-1 wrap-anywhere', reason === undefined && 'text-muted')}>{reason ?? meaning}</p>
        {detail.detail !== undefined && detail.detail !== reason && (
          <p className="mt-1 text-xs text-muted wrap-anywhere">{detail.detail}</p>
        )}
      </div>
      {detail.incidents.map((incident) => (
        <div
          key={incident.id}
          className={clsx(
            'flex gap-2 rounded-lg bg-tint p-3',
            TONES[incident.accepted ? 'static' : incident.rule === 'drift' ? 'drift' : incident.severity],
          )}
        >
          {incident.rule === 'drift' ? (
            <DriftIcon size={15} className="mt-0.5" />
          ) : (
            <SeverityIcon severity={incident.severity} size={15} className="mt-0.5" />
          )}
          <div className="min-w-0 grow">
            <p className="wrap-anywhere">{incident.sentence}</p>
            {incident.loop && <LoopStrip loop={incident.loop} className="mt-2" />}
            {incident.culprit.id !== id && (
              <ObjectLink node={incident.culprit} within={namespace} className="mt-1.5 max-w-full text-xs" />
            )}
            <SuspectList {...incident} />

            <div className="mt-2">
              {incident.accepted ? (
                <AcceptedNote finding={incident.id} accepted={incident.accepted} />
              ) : (
                <Accept findings={incident.toAccept} />
              )}
            </div>
          </div>
        </div>
      ))}
    </div>
  );
}
