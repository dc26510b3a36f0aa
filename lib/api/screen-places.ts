import { unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId } from '@/lib/k8s/identity';
import type { ScreenQuery } from '@/lib/views/screen-query';
import type { Screen } from './screen';

/** The namespaces whose objects a screen shows. Undefined where they may be anywhere. */
export function placesOn({ map }: Screen, { namespace, focus, selected, tour }: ScreenQuery): string[] | undefined {
  if (namespace === undefined || focus !== undefined || selected !== undefined || tour !== undefined) return undefined;
  const shown = Object.values(map?.cards ?? {}).flatMap(({ id }) =>
    id === undefined ? [] : (parseId(id).namespace ?? CLUSTER_SCOPE),
  );
  return unique([namespace, ...shown]);
}
