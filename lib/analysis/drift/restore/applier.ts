import { isApplier, mainWriter } from '@/lib/analysis/drift/compare/writers';
import type { DeclarationSource } from '@/lib/analysis/drift/types';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { latestFirst, Ownership, type Writer } from '@/lib/k8s/managed-fields';
import { isGitOps, isHelm, usualName } from '@/lib/k8s/managers';
import type { Topology } from '@/lib/store/topology';

/** The field manager that puts the declaration in place. */
export type Applier = { manager: string; isServerSide: boolean };

/** Such a name needs no escaping in a JSONPath filter. */
const PLAIN_NAME = /^[\w.:/ -]+$/;
const MOST_LOOKED_AT = 50;
const MOST_ASKED = 5;
const CREATOR = /^kubectl-(client-side-apply|create|replace)$/;

/**
 * Undefined if `managedFields` is missing, or if the applier has lost all its fields and so has no entry. `isSuspect`
 * marks a manager that wrote only drift, as with `kubectl apply --field-manager=hotfix`.
 */
export function applierOf(
  object: JsonObject,
  source: DeclarationSource['type'],
  isSuspect: (writer: Writer) => boolean = () => false,
): Applier | undefined {
  const ownership = Ownership.of(object);
  const writers = ownership.contentWriters.filter(({ manager }) => PLAIN_NAME.test(manager));
  const annotations = ownership.field('metadata', false).field('annotations', false);
  const authorsOf = (key: string): Writer[] =>
    writers.filter((writer) => annotations.field(key, false).owners.includes(writer));
  // Helm's manager name is that of the program that embeds Helm, so look for the writer of Helm's annotation.
  const helm = [...authorsOf('meta.helm.sh/release-name'), ...writers.filter(({ manager }) => isHelm(manager))].filter(
    ({ manager }) => !manager.startsWith('kubectl'),
  );
  const gitOps = writers.filter(({ manager }) => isGitOps(usualName(manager)));
  const serverSide = writers.filter(
    (writer) => isApplier(writer) && writer.manager !== 'kubectl-last-applied' && !isSuspect(writer),
  );
  const clientSide = [...authorsOf(LAST_APPLIED), ...writers.filter(({ manager }) => CREATOR.test(manager))];
  const writer =
    (source === 'helm' ? latestFirst(helm)[0] : undefined) ??
    latestFirst([...gitOps, ...helm])[0] ??
    mainWriter(object, ownership.only(...serverSide)) ??
    clientSide.find(({ operation }) => operation !== 'Apply');
  if (writer === undefined) return undefined;
  const { manager } = writer;
  return { manager, isServerSide: writers.some((each) => each.manager === manager && each.operation === 'Apply') };
}

/**
 * For an object with no known applier: the server-side applier of the objects declared beside it, if they all agree.
 */
export function applierBeside(id: ObjectId, beside: Iterable<ObjectId>, topology: Topology): Applier | undefined {
  const found: Applier[] = [];
  let seen = 0;
  for (const other of beside) {
    if (++seen > MOST_LOOKED_AT || found.length === MOST_ASKED) break;
    const live = other === id ? undefined : topology.body(other);
    const applier = live && applierOf(live, 'file');
    if (applier) found.push(applier);
  }
  return found.every(({ manager, isServerSide }) => isServerSide && manager === found[0]?.manager)
    ? found[0]
    : undefined;
}
