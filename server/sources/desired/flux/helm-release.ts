// A HelmRelease whose chart is in the checkout, rendered as helm-controller does.
import { createHash } from 'node:crypto';
import { Field } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { own, type JsonObject } from '@/lib/k8s/json';
import { FLUX_HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { CHART_FILE } from '@/server/sources/files/charts';
import { renderChart, type ChartRequest } from '@/server/sources/desired/helm/template';
import { mergedValues, valuesIn } from '@/server/sources/desired/helm/values';
import { commitIn, type Deployer, type Release } from '@/server/sources/desired/render/deployer';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import type { Cluster, Inputs } from '@/server/sources/desired/render/inputs';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { documentIn, partOf } from '@/server/sources/desired/render/written';
import { withFluxMetadata } from './metadata';
import { dataOf } from './references';
import { pointersTo, sourceIdOf, treeOf } from './sources';

type Chart = {
  source: ObjectId;
  folder: string;
  valuesFiles: string[];
  ignoresMissing: boolean;
  isByRevision: boolean;
};

const LONGEST_NAME = 53;
const HASH_LENGTH = 12;

export const fluxHelmRelease: Deployer = {
  kind: FLUX_HELM_RELEASE,
  pointers(release, cluster) {
    const chart = chartOf(release, cluster);
    return chart ? pointersTo(chart.source, chart.folder, cluster) : [];
  },
  targetNamespace: ({ spec, namespace }) => spec.get('targetNamespace').string ?? namespace,
  whyElsewhere: () => ({ reason: "a remote chart is not fetched, so Helm's own record is compared", level: 'note' }),

  async render(release, written, context) {
    const { id, spec, namespace } = release;
    const chart = context.inputs.ask((cluster) => chartOf(release, cluster));
    if (chart === undefined || chart.folder.endsWith('.tgz')) throw new NotComparable('its chart is packed');
    if (spec.get('postRenderers').items().length > 0) throw new NotComparable('a post-renderer is not run');
    const tree = treeOf(chart.source, context);
    const valueFiles = chart.valuesFiles.flatMap((path) => {
      const file = tree.file(fromRoot(path));
      if (file === undefined && !chart.ignoresMissing)
        throw new RenderError(`its values file ${path} is not in the checkout`);
      return file ?? [];
    });
    const chartFile = tree.file(fromRoot(chart.folder, CHART_FILE));
    const version = chartFile && new Field(documentIn(chartFile).value).get('version').string;
    // Flux appends the commit or a counter to the version of a chart that it repackages.
    const isRepacked = version !== undefined && (chart.isByRevision || valueFiles.length > 0);
    const suffix = isRepacked ? context.inputs.ask((cluster) => versionSuffix(id, cluster)) : undefined;
    const output = await renderChart(
      {
        tree,
        folder: chart.folder,
        release: releaseName(release),
        namespace: spec.get('targetNamespace').string ?? namespace,
        valueFiles,
        replacesDefaults: valueFiles.length > 0,
        ...valuesOf(release, context.inputs),
        written: written.map((each) => partOf(each, 'spec', 'values')),
        chartVersion: version && suffix && version.replace(/(\+.*)?$/, suffix),
        isInstalledByHelm: true,
      },
      context,
    );
    return { ...output, objects: output.objects.map((raw) => withFluxMetadata(raw, release, written)) };
  },

  deployedCommits(release, cluster) {
    const source = chartOf(release, cluster)?.source;
    return commitIn(new Field(source && cluster.live(source)).get('status', 'artifact', 'revision').string);
  },
};

/** Undefined for a chart that comes from a Helm or OCI registry. */
function chartOf({ spec, namespace }: Release, cluster: Cluster): Chart | undefined {
  const reference = spec.get('chartRef').exists ? sourceIdOf(spec.get('chartRef'), namespace) : undefined;
  const { kind, namespace: home } = reference === undefined ? { kind: '', namespace } : parseId(reference);
  if (reference !== undefined && kind === 'ExternalArtifact') {
    return { source: reference, folder: '', valuesFiles: [], ignoresMissing: false, isByRevision: false };
  }
  const chart =
    reference !== undefined && kind === 'HelmChart'
      ? new Field(cluster.get(reference)).get('spec')
      : spec.get('chart', 'spec');
  if (!chart.exists) return undefined;
  return {
    source: sourceIdOf(chart.get('sourceRef'), home ?? namespace),
    folder: fromRoot(chart.get('chart').string ?? ''),
    valuesFiles: chart.get('valuesFiles').strings,
    ignoresMissing: chart.get('ignoreMissingValuesFiles').isTrue,
    isByRevision: chart.get('reconcileStrategy').string === 'Revision',
  };
}

function versionSuffix(id: ObjectId, cluster: Cluster): string | undefined {
  const status = new Field(cluster.live(id)).get('status');
  const deployed =
    status.get('history').items()[0]?.get('chartVersion').string ?? status.get('lastAttemptedRevision').string;
  return /\+[\w.-]+$/.exec(deployed ?? '')?.[0];
}

function releaseName({ spec, name }: Release): string {
  const full = spec.get('releaseName').string ?? [spec.get('targetNamespace').string ?? [], name].flat().join('-');
  if (full.length <= LONGEST_NAME) return full;
  return `${full.slice(0, LONGEST_NAME - HASH_LENGTH - 1)}-${createHash('sha256').update(full).digest('hex').slice(0, HASH_LENGTH)}`;
}

/** `valuesFrom` in order, then `values`. A value with a `targetPath` wins over both. */
function valuesOf({ spec, namespace }: Release, inputs: Inputs): Pick<ChartRequest, 'values' | 'parameters'> {
  let values: JsonObject = {};
  const parameters: ChartRequest['parameters'] = [];
  for (const reference of spec.get('valuesFrom').items()) {
    const { kind, valuesKey = 'values.yaml', targetPath } = reference.stringMap;
    const data = dataOf(reference, namespace, inputs);
    const value = data && own(data, valuesKey);
    if (data && value === undefined && reference.get('optional').isTrue) continue;
    if (value === undefined) throw new NotComparable('a ConfigMap or a Secret with its values cannot be seen');
    if (targetPath) {
      const quoted = /^(["'])(.*)\1$/s.exec(value)?.[2];
      parameters.push([quoted === undefined ? '--set' : '--set-string', `${targetPath}=${quoted ?? value}`]);
    } else if (kind === 'Secret' && value !== '') throw new NotComparable('its values come from a Secret');
    else values = mergedValues(values, valuesIn(value));
  }
  return { values: mergedValues(values, valuesIn(spec.get('values').value)), parameters };
}
