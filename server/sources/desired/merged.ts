import { groupBy } from '@/lib/k8s/collections';
import { firstLine, type DesiredObject, type DesiredProblem } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, nameWithKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import type { Declared } from './desired-path';
import type { LiveCluster } from './repository/session';

export type Desired = { objects: Map<ObjectId, DesiredObject>; problems: DesiredProblem[] };

/**
 * If two manifests declare one object, the last wins, as with `kubectl apply`. If they differ, a problem is reported.
 */
export function merged(parts: readonly Declared[], live: LiveCluster): Desired {
  const objects = new Map<ObjectId, DesiredObject>();
  const problems = [...new Map(parts.flatMap((part) => part.problems).map((each) => [each.message, each])).values()];
  const where = ({ file, lines }: DesiredObject): string => `${file}:${firstLine(lines)}`;
  for (const [id, rivals] of groupBy(
    parts.flatMap((part) => part.objects),
    ({ object }) => idOf(object),
  )) {
    const last = rivals.at(-1) ?? rivals[0];
    const released = rivals.filter(({ release }) => release !== undefined);
    objects.set(id, released.length > 1 ? (nearest(released, live.live(id)) ?? last) : (released[0] ?? last));
    const other = released.length > 0 ? undefined : rivals.findLast(({ object }) => !deepEqual(object, last.object));
    if (other === undefined) continue;
    problems.push({
      message: `${nameWithKind(id)} is declared differently in ${where(other)} and ${where(last)}; the last is compared.`,
      fix: 'Give --desired only the manifests, or the one overlay, of this cluster.',
    });
  }
  return { objects, problems };
}

/**
 * Several releases may apply one object, often a Namespace. The release in its tracking labels is the current owner.
 */
function nearest(rivals: readonly DesiredObject[], live: KubeObject | undefined): DesiredObject | undefined {
  const marksOf = (object: KubeObject | undefined): Record<string, string> => {
    const metadata = new Field(object).get('metadata');
    return { ...metadata.get('labels').stringMap, ...metadata.get('annotations').stringMap };
  };
  const marks = marksOf(live);
  const distance = ({ object }: DesiredObject): number =>
    Object.entries(marksOf(object)).filter(([key, value]) => marks[key] !== value).length;
  return rivals.toSorted((a, b) => distance(a) - distance(b))[0];
}
