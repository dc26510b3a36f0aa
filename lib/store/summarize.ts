import { Field } from '@/lib/k8s/field';
import { idOf, kindKeyOf, parseId, type Identity, type KubeObject } from '@/lib/k8s/identity';
import { CUT_SHORT, TOO_DEEP } from '@/lib/k8s/nesting';
import { maskDigestsIn } from '@/lib/k8s/redaction';
import { errorMessage, listed } from '@/lib/k8s/text';
import type { KindDefinition, OwnerReference, Reference, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { withoutStatus } from '@/lib/kinds/stripped-status';

export const NOT_EVALUATED = 'Could not be judged';

/** Reduces an object to the fields that the graph keeps parsed. If a kind's rule throws, the state is `unknown`. */
export function summarize(object: KubeObject, definition: KindDefinition): Summary {
  const root = new Field(object);
  const metadata = root.get('metadata');
  const id = idOf(object);
  const identity = parseId(id);
  const applied = wasApplied(root);
  const summary: Summary = {
    id,
    kindKey: definition.key,
    group: identity.group,
    kind: object.kind,
    namespace: identity.namespace,
    name: object.metadata.name,
    uid: metadata.get('uid').string,
    createdAt: metadata.get('creationTimestamp').time,
    applied,
    labels: metadata.get('labels').stringMap,
    owners: ownersOf(metadata),
    references: [],
    health: { state: 'unknown' },
    line: undefined,
    facts: {},
  };
  try {
    summary.references = referencesOf(root, identity, definition);
    summary.facts = definition.facts?.(root) ?? {};
    summary.line = definition.describe?.(root);
    summary.health =
      CUT_SHORT in object ? unreadable(`Part of it is left out: ${TOO_DEEP}.`) : health(root, definition, applied);
  } catch (error) {
    summary.health = unreadable(error);
  }
  return summary;
}

/**
 * Summarizes JSON that contains credential digests. They are masked first, since a summary quotes messages and values.
 */
export function summarizeMasked(json: string, definition: KindDefinition): Summary {
  const summary = summarize(JSON.parse(maskDigestsIn(json)) as KubeObject, definition);
  return { ...summary, facts: { ...summary.facts, hasCredentials: true } };
}

export function unreadable(error: unknown): Health {
  return { state: 'unknown', reason: NOT_EVALUATED, detail: errorMessage(error) };
}

/** Generated manifests often carry an empty or all-zero status, which no controller wrote. */
function wasApplied(root: Field): boolean {
  const hasContent = (field: Field): boolean =>
    typeof field.value === 'object'
      ? [...field.items(), ...field.keys.map((key) => field.get(key))].some(hasContent)
      : Boolean(field.value);
  const stamps = ['uid', 'resourceVersion', 'creationTimestamp'];
  return stamps.some((stamp) => root.get('metadata', stamp).string) || hasContent(root.get('status'));
}

function health(root: Field, definition: KindDefinition, applied: boolean): Health {
  const deletion = root.get('metadata', 'deletionTimestamp').time;
  if (deletion !== undefined) return terminating(root.get('metadata'), deletion);
  if (definition.health === undefined && definition.healthInContext === undefined) return { state: 'static' };
  if (!applied) return { state: 'unknown', reason: 'Never applied', detail: 'A manifest has no status to judge.' };
  return withoutStatus(root, definition.key, definition.health?.(root) ?? { state: 'static' });
}

function terminating(metadata: Field, deletion: number): Health {
  const finalizers = metadata.get('finalizers').strings;
  // The timestamp is the end of the grace period, not the moment of the request.
  const since = deletion - (metadata.get('deletionGracePeriodSeconds').number ?? 0) * 1000;
  const reason = finalizers.length > 0 ? `Waiting for finalizer ${listed(finalizers)}` : 'Being deleted';
  return { state: 'terminating', reason, since };
}

function ownersOf(metadata: Field): OwnerReference[] {
  return metadata.itemsAt('ownerReferences').flatMap((item) => {
    const kind = item.get('kind').string;
    const name = item.get('name').string;
    if (kind === undefined || name === undefined) return [];
    const key = kindKeyOf(item.get('apiVersion').string ?? '', kind);
    return [{ kind: key, name, uid: item.get('uid').string, controller: item.get('controller').isTrue }];
  });
}

function referencesOf(root: Field, self: Identity, definition: KindDefinition): Reference[] {
  const references: Reference[] = [];
  for (const relationship of definition.relationships ?? []) {
    if (!('declared' in relationship)) continue;
    for (const target of relationship.declared(root, self)) references.push({ ...target, type: relationship.type });
  }
  return references;
}
