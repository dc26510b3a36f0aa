import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { latestFirst, Ownership } from '@/lib/k8s/managed-fields';
import { isDeployTool } from '@/lib/k8s/managers';
import { parseRecord } from '@/lib/k8s/nesting';
import { wasReplaced } from './compare/writers';

/** The last-applied annotation, unless a later applier or `kubectl replace` has outdated it. */
export function lastApplied(live: KubeObject): JsonObject | undefined {
  const applied = ownAnnotation(live);
  return applied && !isOutdated(live) ? applied : undefined;
}

/** The last-applied annotation, unless it was copied from another object. */
export function ownAnnotation(live: KubeObject): JsonObject | undefined {
  const applied = parseRecord(new Field(live).get('metadata', 'annotations', LAST_APPLIED).string);
  const root = new Field(applied);
  const namespace = root.get('metadata', 'namespace').intOrString?.toString();
  const isOwn =
    kindKeyOf(root.get('apiVersion').string ?? '', root.get('kind').string ?? '') ===
      kindKeyOf(live.apiVersion, live.kind) &&
    root.get('metadata', 'name').intOrString?.toString() === live.metadata.name &&
    (!namespace || !live.metadata.namespace || namespace === live.metadata.namespace);
  return isOwn ? applied : undefined;
}

function isOutdated(live: KubeObject): boolean {
  const ownership = Ownership.of(live);
  const [author] = ownership.field('metadata').field('annotations', false).field(LAST_APPLIED, false).owners;
  if (author === undefined) return false;
  if (wasReplaced(ownership)) return true;
  // These tools do not update an existing last-applied annotation.
  const successors = ownership.contentWriters.filter(
    ({ manager, operation }) => isDeployTool(manager) && (manager !== author.manager || operation !== author.operation),
  );
  return latestFirst([author, ...successors])[0] !== author;
}
