import { setTimeout as sleep } from 'node:timers/promises';
import { MISSING_GRACE_MS } from '@/lib/graph/neighbourhood';
import type { Reading } from '@/lib/graph/reading';
import { EVERYTHING } from '@/lib/graph/scope';
import { kindLabel, objectId, parseId } from '@/lib/model/identity';
import { NAMESPACE } from '@/lib/kinds/keys';
import { groupBy, unique } from '@/lib/model/collections';
import { listed } from '@/lib/model/text';
import { whyNothingRead } from '@/lib/views/completeness';
import type { Engine, EngineOptions } from '@/server/engine/engine';
import { log, logProblem } from '@/server/log';
import { SourceError } from '@/server/sources/source';
import { createEngine, type SourceOptions } from './source-options';

const MOST_KINDS_NAMED = 8;

/** For a command, which must have a source. The engine is not started yet. */
export async function openEngine(options: SourceOptions, more?: Pick<EngineOptions, 'digestKey'>): Promise<Engine> {
  const engine = await createEngine(options, more);
  if (engine === undefined) {
    // A script that got the demo's answer in place of its cluster's would never know.
    throw new SourceError({
      message: 'There is no kubeconfig, and no other source was named.',
      fix: 'Give --kubeconfig FILE, --from PATH, or --demo.',
    });
  }
  return engine;
}

/** Reads a source whole for a command that prints one answer, and warns of all that it could not see. */
export async function readOnce(options: SourceOptions, opened?: Engine): Promise<Reading> {
  const engine = opened ?? (await openEngine(options));
  try {
    const problem = await engine.start().firstSync();
    if (problem) throw new SourceError(problem);
    // A check that follows `kubectl apply` must not pass because a new reference is not yet called missing.
    if (engine.source.info.type === 'cluster' && hasReferenceInGrace(engine.read(EVERYTHING)))
      await sleep(MISSING_GRACE_MS);
    await engine.audit?.catchUp();
    if (engine.audit?.problem) throw new SourceError({ message: 'Without the audit log, nobody can be named.' });
  } finally {
    await engine.stop();
  }
  const reading = engine.read(EVERYTHING);
  for (const problem of reading.unreadable) logProblem('warning', problem);
  warnOfUnseenKinds(reading, options);
  for (const namespace of options.namespace ?? []) {
    const isAbsent =
      !reading.counts.has(namespace) && reading.presence(objectId(NAMESPACE, null, namespace)) === 'missing';
    if (isAbsent) log(`warning: there is no namespace ${namespace}`);
  }
  return reading;
}

/** For a command whose output would otherwise describe an empty cluster. */
export function requireObjects(reading: Reading): Reading {
  const problem = whyNothingRead(reading);
  if (problem) throw new SourceError(problem);
  return reading;
}

function hasReferenceInGrace(reading: Reading): boolean {
  const { topology, nextDeadline, now } = reading;
  const isInGrace = (id: string): boolean => {
    const { kindKey, namespace } = parseId(id);
    return reading.presence(id) === 'unseen' && topology.covers(kindKey, namespace);
  };
  return (
    nextDeadline <= now + MISSING_GRACE_MS &&
    topology
      .everythingIn(null)
      .some(({ references }) => references.some((each) => 'id' in each && !each.optional && isInGrace(each.id)))
  );
}

function warnOfUnseenKinds({ topology }: Reading, { kinds: needed }: SourceOptions): void {
  const unseen = topology
    .coverage()
    .filter(({ kind, status }) => status !== 'synced' && (needed?.includes(kind) ?? true));
  for (const [status, entries] of groupBy(unseen, (entry) => entry.status)) {
    const kinds = unique(entries.map(({ kind }) => kindLabel(kind))).sort();
    log(`warning: not seen (${status}): ${listed(kinds, MOST_KINDS_NAMED)}`);
  }
}
