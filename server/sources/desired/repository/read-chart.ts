// `--desired CHART`, where no Application or HelmRelease gives the release and its values.
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { CONFIG_MAP, CRON_JOB, DAEMON_SET, DEPLOYMENT, SERVICE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { CHART_FILE } from '@/server/sources/files/charts';
import { renderChart } from '@/server/sources/desired/helm/template';
import { attempt, RenderError } from '@/server/sources/desired/render/errors';
import { diskTree } from '@/server/sources/desired/render/file-tree';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import { documentIn } from '@/server/sources/desired/render/written';
import { renderPart, type Part, type Session } from './session';

export type ChartFlags = { values?: readonly string[]; release?: string };
type Installed = { release: string; namespace: string };

/** Nearly every chart has one of these. */
const USUAL_KINDS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB, SERVICE, CONFIG_MAP];

export function readChart(chart: string, flags: ChartFlags, session: Session): Promise<Part> {
  const { folder, checkout, namespaces, defaultNamespace } = session;
  return renderPart(session, { key: `chart ${chart}`, subject: `The chart ${chart}` }, async (context) => {
    const { inputs } = context;
    const valueFiles = (flags.values ?? []).map((file) => {
      inputs.watch(file);
      if (attempt(() => statSync(file).isFile())) return realpathSync.native(file);
      throw new RenderError(`${file} is no file`, 'Check --values.');
    });
    inputs.watch(join(folder, CHART_FILE));
    const name = new Field(documentIn(join(folder, CHART_FILE)).value).get('name').string ?? basename(folder);
    const installed = inputs.ask((cluster) => installedFrom(name, flags.release, cluster));
    const near = installed.filter(({ namespace }) => namespace === defaultNamespace);
    const [only, ...others] = near.length > 0 ? near : installed;
    if (only && others.length > 0) {
      const names = listed(
        [only, ...others].map(({ namespace, release }) => `${namespace}/${release}`),
        10,
      );
      throw new RenderError(`it is installed as ${names}`, 'Name one with -n and --release.');
    }
    const { release, namespace } = only ?? {
      release: flags.release ?? name,
      namespace: namespaces[0] ?? defaultNamespace,
    };
    // Outside a checkout, a `file://` dependency may lie beside the chart.
    const root = checkout?.top ?? dirname(folder);
    const tree = diskTree(root, context.bounds, inputs);
    const request = { tree, folder: relative(root, folder).replaceAll(sep, '/'), release, namespace, valueFiles };
    return { ...(await renderChart({ ...request, isInstalledByHelm: true }, context)), namespace };
  });
}

/** The live releases named `wanted`, or without a name, those whose objects have the chart's label. */
function installedFrom(chart: string, wanted: string | undefined, cluster: Cluster): Installed[] {
  const found = USUAL_KINDS.flatMap((kind) => cluster.list(kind, { 'app.kubernetes.io/managed-by': 'Helm' })).flatMap(
    (object) => {
      const metadata = new Field(object).get('metadata');
      const { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': namespace } =
        metadata.get('annotations').stringMap;
      const { 'helm.sh/chart': label = '', chart: older = label } = metadata.get('labels').stringMap;
      const isOfChart = [label, older].some((each) => each.replace(/-v?\d+\.\d.*/, '') === chart);
      return release && namespace && (wanted === undefined ? isOfChart : release === wanted)
        ? `${namespace}/${release}`
        : [];
    },
  );
  return unique(found)
    .sort()
    .map((pair) => ({ namespace: pair.replace(/\/.*/, ''), release: pair.replace(/.*\//, '') }));
}
