// A Flux Kustomization, rendered as kustomize-controller does.
import { hasSetting } from '@/lib/analysis/releases/exemptions';
import { KUSTOMIZE_GROUP } from '@/lib/analysis/releases/marks';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { FLUX_KUSTOMIZATION } from '@/lib/k8s/kind-keys';
import { build } from '@/server/sources/desired/kustomize/build';
import { appended, recordsIn, replacedByName, withCommonEdits } from '@/server/sources/desired/kustomize/edits';
import { generatedKustomization } from '@/server/sources/desired/kustomize/generated';
import { commitIn, OTHER_SOURCE, type Deployer } from '@/server/sources/desired/render/deployer';
import { RenderError } from '@/server/sources/desired/render/errors';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { partOf } from '@/server/sources/desired/render/written';
import { withFluxMetadata } from './metadata';
import { secretsOf, variablesOf } from './references';
import { pointersTo, sourceIdOf, treeOf } from './sources';
import { substitute } from './substitute';

export const fluxKustomization: Deployer = {
  kind: FLUX_KUSTOMIZATION,
  pointers: ({ spec, namespace }, cluster) =>
    pointersTo(sourceIdOf(spec.get('sourceRef'), namespace), fromRoot(spec.get('path').string ?? ''), cluster),
  targetNamespace: ({ spec }) => spec.get('targetNamespace').string,
  whyElsewhere: () => OTHER_SOURCE,

  async render(release, written, context) {
    const { spec, namespace } = release;
    const tree = treeOf(sourceIdOf(spec.get('sourceRef'), namespace), context);
    const folder = fromRoot(spec.get('path').string ?? '');
    if (!tree.isFolder(folder)) throw new RenderError(`its path ${folder} is not in the checkout`);
    const variables = variablesOf(spec.get('postBuild'), namespace, context.inputs);
    const secrets = await secretsOf(spec.get('postBuild'), namespace, context);
    const real = secrets.size > 0 ? variablesOf(spec.get('postBuild'), namespace, context.inputs, secrets) : undefined;
    const output = await build(
      {
        tree,
        folder,
        edit: (own) => edited(withCommonEdits(own ?? generatedKustomization(tree, folder), spec, tree, folder), spec),
        settings: written.map((each) => partOf(each, 'spec')),
        postBuild:
          variables &&
          ((yaml, object) => (isMarked(object, 'substitute', 'disabled') ? yaml : substitute(yaml, variables))),
        reveal: real && { secrets: [...secrets.keys()], postBuild: (yaml) => substitute(yaml, real) },
      },
      context.program,
    );
    return { ...output, objects: output.objects.map((raw) => withFluxMetadata(raw, release, written)) };
  },

  deployedCommits({ id }, cluster) {
    const { lastAppliedOriginRevision, lastAppliedRevision } = new Field(cluster.live(id)).get('status').stringMap;
    return commitIn(lastAppliedOriginRevision ?? lastAppliedRevision);
  },
};

function edited(own: JsonObject, spec: Field): JsonObject {
  // Before version 1 of the API, a Kustomization had these two lists as well.
  const merges = recordsIn(spec.get('patchesStrategicMerge')).map((patch) => JSON.stringify(patch));
  const operations = recordsIn(spec.get('patchesJson6902')).map((each) => ({
    ...each,
    patch: JSON.stringify(each.patch),
  }));
  return {
    ...own,
    namespace: spec.get('targetNamespace').string ?? own.namespace,
    buildMetadata: appended(own.buildMetadata, spec.get('buildMetadata').strings),
    images: replacedByName(own.images, recordsIn(spec.get('images'))),
    patchesStrategicMerge: appended(own.patchesStrategicMerge, merges),
    patchesJson6902: appended(own.patchesJson6902, operations),
  };
}

function isMarked(object: KubeObject, key: string, value: string): boolean {
  return hasSetting(new Field(object), `${KUSTOMIZE_GROUP}/${key}`, value);
}
