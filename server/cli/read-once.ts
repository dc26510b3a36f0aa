import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Operation, OperationContext } from '@/lib/api/operation';
import { groupBy, unique } from '@/lib/k8s/collections';
import { kindLabel, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { EVERYTHING } from '@/lib/k8s/scope';
import { listed } from '@/lib/k8s/text';
import { MISSING_GRACE_MS } from '@/lib/store/rule-context';
import { whyNothingRead } from '@/lib/views/completeness';
import { findObject } from '@/lib/views/find-object';
import type { Engine, EngineOptions } from '@/server/engine/engine';
import { log, logProblem } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { showProgress } from './progress';
import { createEngine, type SourceOptions } from './source-options';

const MOST_KINDS_NAMED = 8;

/** Like `createEngine`, but throws if there is no source. The engine is not started yet. */
export async function openEngine(options: SourceOptions, more?: Pick<EngineOptions, 'digestKey'>): Promise<Engine> {
  const engine = await createEngine(options, more);
  if (engine === undefined) {
    // Commands never fall back to the demo, because a script would take its answer for the real cluster's.
    throw new SourceError({
      message: 'There is no kubeconfig, and no other source was named.',
      fix: 'Give --kubeconfig FILE, --from PATH, or --demo.',
    });
  }
  return engine;
}

/** Reads a source whole for a command that prints one answer, and warns of all that it could not see. */
export async function readOnce(options: SourceOptions, opened?: Engine): Promise<ClusterView> {
  const engine = opened ?? (await openEngine(options));
  try {
    const problem = await engine.start().firstSync().finally(showProgress(engine));
    if (problem) throw new SourceError(problem);
    // A new broken reference has a grace period. Wait it out, or a check right after `kubectl apply` would pass.
    if (engine.source.info.type === 'cluster' && hasReferenceInGrace(engine.read(EVERYTHING)))
      await sleep(MISSING_GRACE_MS);
    await engine.audit?.catchUp();
    if (engine.audit?.problem) throw new SourceError({ message: 'Without the audit log, nobody can be named.' });
  } finally {
    await engine.stop();
  }
  const db = engine.read(EVERYTHING);
  for (const problem of db.unreadable) logProblem('warning', problem);
  warnOfUnseenKinds(db, options);
  for (const namespace of options.namespace ?? []) {
    const isAbsent = !db.counts.has(namespace) && db.presence(objectId(NAMESPACE, null, namespace)) === 'missing';
    if (isAbsent) log(`warning: there is no namespace ${namespace}`);
  }
  return db;
}

/** Reads a source, and answers one operation from it. */
export async function answerOnce<Input extends z.ZodObject, Answer>(
  operation: Operation<OperationContext, Input, Answer>,
  options: SourceOptions,
  input: z.output<Input>,
): Promise<Answer> {
  const engine = await openEngine(options);
  const db = await readOnce(options, engine);
  const inSlices: OperationContext['inSlices'] = (steps, answer) => {
    for (const step of steps) step(db);
    return answer(db);
  };
  return operation.answer({ db, source: engine.source.info, inSlices }, input);
}

/** Throws if nothing could be listed, since the command's output would describe an empty cluster. */
export function requireObjects(db: ClusterView): ClusterView {
  const problem = whyNothingRead(db);
  if (problem) throw new SourceError(problem);
  return db;
}

/** Resolves a name such as `deploy/web` to an id, which may be one of `deleted`. */
export function subjectIn(db: ClusterView, name: string, deleted: readonly ObjectId[] = []): ObjectId {
  const found = findObject(db, name, { absent: deleted });
  if (typeof found !== 'string') throw new SourceError(found);
  return found;
}

function hasReferenceInGrace(db: ClusterView): boolean {
  const { topology, nextDeadline, now } = db;
  const isInGrace = (id: string): boolean => {
    const { kindKey, namespace } = parseId(id);
    return db.presence(id) === 'unseen' && topology.covers(kindKey, namespace);
  };
  return (
    nextDeadline <= now + MISSING_GRACE_MS &&
    topology
      .everythingIn(null)
      .some(({ references }) => references.some((each) => 'id' in each && !each.optional && isInGrace(each.id)))
  );
}

function warnOfUnseenKinds({ topology }: ClusterView, { kinds: needed }: SourceOptions): void {
  const unseen = topology
    .coverage()
    .filter(({ kind, status }) => status !== 'synced' && (needed?.includes(kind) ?? true));
  for (const [status, entries] of groupBy(unseen, (entry) => entry.status)) {
    const kinds = unique(entries.map(({ kind }) => kindLabel(kind))).sort();
    log(`warning: not seen (${status}): ${listed(kinds, MOST_KINDS_NAMED)}`);
  }
}
