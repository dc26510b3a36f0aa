import { parseId } from '@/lib/k8s/identity';
import type { Release } from '@/server/sources/desired/render/deployer';
import { withMetadata, type RawObject } from '@/server/sources/desired/render/rendered';
import { joinedByFile, linesTo, partOf, entriesOf, type Written } from '@/server/sources/desired/render/written';

/** Adds `commonMetadata`, and Flux's tracking labels if the release is live. Otherwise Flux may not be the applier. */
export function withFluxMetadata(raw: RawObject, release: Release, written: readonly Written[]): RawObject {
  const { id, name, namespace, spec, isLive } = release;
  const { group } = parseId(id);
  const common = spec.get('commonMetadata');
  const object = withMetadata(raw.object, {
    labels: {
      ...common.get('labels').stringMap,
      ...(isLive && { [`${group}/name`]: name, [`${group}/namespace`]: namespace }),
    },
    annotations: common.get('annotations').stringMap,
  });
  const origins = written
    .map((each) => partOf(each, 'spec', 'commonMetadata'))
    .flatMap(({ file, value, lineOf }) =>
      entriesOf(value).flatMap(([map, pairs]) =>
        entriesOf(pairs).map(([key]) => ({ file, lines: linesTo(['metadata', map, key], lineOf([map, key])) })),
      ),
    );
  return {
    ...raw,
    object,
    origins: [...joinedByFile(origins), ...(raw.origins ?? [])],
    inputs: [...raw.inputs, ...origins.map(({ file }) => file)],
  };
}
