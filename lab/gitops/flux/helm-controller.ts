import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { apiTime } from '@/lab/api/objects';
import { Cluster, reference, wouldChange, type Reference } from '@/lab/gitops/cluster';
import { merged, parseObjects, withMetadata } from '@/lab/gitops/manifests';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json, JsonObject } from '@/lib/k8s/json';
import { errorMessage } from '@/lib/k8s/text';
import type { EmbeddedHelm } from './embedded-helm';
import { digestOf, publish, SOURCE_API, type Sources } from './sources';
import { FluxObject, isMarked } from './status';

export const HELM_API = 'helm.toolkit.fluxcd.io/v2';
const GROUP = 'helm.toolkit.fluxcd.io';

type Chart = { folder: string; name: string; version: string };

/** Stands in for Flux's helm-controller. */
export class HelmController {
  private readonly cluster: Cluster;

  constructor(
    private readonly lab: Lab,
    private readonly sources: Sources,
    private readonly helm: EmbeddedHelm,
  ) {
    this.cluster = new Cluster(lab.client, 'helm-controller');
  }

  /** A failure of Helm's goes into the status, and is not thrown. */
  async reconcile(namespace: string, name: string): Promise<KubeObject> {
    const release = await FluxObject.open(this.cluster, reference(HELM_API, 'HelmRelease', namespace, name));
    const isActive = !release.spec.get('suspend').isTrue;
    if (isActive) await (release.isDeleted ? this.uninstall(release) : this.attempt(release));
    if (release.isDeleted) await release.removeFinalizer();
    return release.body;
  }

  private async attempt(release: FluxObject): Promise<void> {
    await release.report({ Reconciling: ['True', 'Progressing', 'Fulfilling prerequisites'] });
    const chart = await this.chartOf(release);
    if (!chart) return release.report({ Ready: ['False', 'SourceNotReady', 'The lab fetches no chart.'] });
    const values = JSON.stringify(await this.valuesOf(release));
    // As with the default reconcileStrategy, a commit that leaves the chart's version as it is makes no upgrade.
    const { chartVersion, configDigest, status } = release.status.get('history').items()[0]?.stringMap ?? {};
    if (chartVersion !== chart.version || configDigest !== digestOf(values))
      return this.upgrade(release, chart, values);
    if (status === 'deployed' && release.spec.get('driftDetection', 'mode').string === 'enabled')
      await this.correctDrift(release);
    return release.report({ Reconciling: null });
  }

  private async valuesOf({ spec, namespace }: FluxObject): Promise<Json | undefined> {
    const layers: (Json | undefined)[] = [];
    for (const { kind = '', name = '', valuesKey = 'values.yaml' } of spec
      .get('valuesFrom')
      .items()
      .map(({ stringMap }) => stringMap)) {
      const text =
        new Field(await this.cluster.read(reference('v1', kind, namespace, name))).get('data', valuesKey).string ?? '';
      layers.push(...parseObjects(kind === 'Secret' ? Buffer.from(text, 'base64').toString() : text));
    }
    return [...layers, spec.get('values').value].reduce(merged, {});
  }

  private async chartOf(release: FluxObject): Promise<Chart | undefined> {
    const template = release.spec.get('chart', 'spec');
    if (!template.exists) return undefined;
    const { chart: path = '', version: range = '*' } = template.stringMap;
    const { kind, name: source } = template.get('sourceRef').stringMap;
    const spec = { chart: path, version: range, reconcileStrategy: 'ChartVersion', sourceRef: { kind, name: source } };
    const helmChart = await this.cluster.apply({ ...helmChartOf(release), spec });
    await release.report({}, { helmChart: `${helmChart.metadata.namespace ?? ''}/${helmChart.metadata.name}` });
    const artifact = await this.sources.fetch(template.get('sourceRef'), release.namespace);
    if (!artifact) return undefined;
    const folder = join(artifact.folder, path);
    const [metadata] = parseObjects(await readFile(join(folder, 'Chart.yaml'), 'utf8'));
    const { name = '', version = '' } = new Field(metadata).stringMap;
    await publish(await FluxObject.open(this.sourceController, helmChart), version);
    return { folder, name, version };
  }

  private async upgrade(release: FluxObject, chart: Chart, values: string): Promise<void> {
    const earlier = release.status.get('history').items();
    const [action, reason] = earlier.length === 0 ? ['install', 'Install'] : ['upgrade', 'Upgrade'];
    const running = `Running '${action}' action`;
    await release.report(
      { Reconciling: ['True', 'Progressing', running], Ready: ['Unknown', 'Progressing', running], Stalled: null },
      {
        storageNamespace: release.namespace,
        lastAttemptedGeneration: release.body.metadata.generation,
        lastAttemptedRevision: chart.version,
        lastAttemptedConfigDigest: digestOf(values),
        lastAttemptedReleaseAction: action,
      },
    );
    const labels = { [`${GROUP}/name`]: release.name, [`${GROUP}/namespace`]: release.namespace };
    const failure = await this.helm
      .upgrade([...helmArgs(release), chart.folder, '--history-max=5'], values, labels)
      .then(() => undefined, errorMessage);

    const snapshot = await this.snapshotOf(release, chart, values);
    const older = earlier.map(({ value, stringMap }) => ({
      ...(value as JsonObject),
      status: failure === undefined && stringMap.status === 'deployed' ? 'superseded' : stringMap.status,
    }));
    const isNew = snapshot !== undefined && snapshot.version !== earlier[0]?.get('version').number;
    const history = isNew ? [snapshot, ...older] : older;
    const subject = `release ${release.namespace}/${helmArgs(release)[0]} with chart ${chart.name}@${chart.version}`;
    if (failure === undefined) {
      const [done, message] = [`${reason}Succeeded`, `Helm ${action} succeeded for ${subject}`];
      return release.ready(done, message, { history }, { Released: ['True', done, message] });
    }
    const message = `Helm ${action} failed for ${subject}: ${failure.replace(/^[^]*? failed: (Error: )?/, '')}`;
    return release.report(
      {
        Stalled: ['True', 'RetriesExceeded', `Failed to ${action} after 1 attempt(s)`],
        Ready: ['False', `${reason}Failed`, message],
        Released: ['False', `${reason}Failed`, message],
        Reconciling: null,
      },
      { history, failures: 1, observedGeneration: release.body.metadata.generation },
    );
  }

  /** The entry of `status.history` for Helm's newest record. A chart that does not render leaves no record. */
  private async snapshotOf(release: FluxObject, chart: Chart, values: string): Promise<JsonObject | undefined> {
    const text = await this.helm.run(['status', ...helmArgs(release), '--output=json']).catch(() => undefined);
    if (text === undefined) return undefined;
    const record = new Field(JSON.parse(text) as Json);
    return {
      name: record.get('name').string,
      namespace: release.namespace,
      version: record.get('version').number,
      status: record.get('info', 'status').string,
      firstDeployed: apiTime(record.get('info', 'first_deployed').time ?? 0),
      lastDeployed: apiTime(record.get('info', 'last_deployed').time ?? 0),
      chartName: chart.name,
      chartVersion: chart.version,
      configDigest: digestOf(values),
      digest: digestOf(text),
    };
  }

  /** Flux finds drift by a dry run of an apply, and corrects it by an update. So a field that was added stays. */
  private async correctDrift(release: FluxObject): Promise<void> {
    const [name] = helmArgs(release);
    const annotations = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': release.namespace };
    for (const rendered of parseObjects(await this.helm.run(['get', 'manifest', ...helmArgs(release)]))) {
      const marked = withMetadata(rendered, 'labels', { 'app.kubernetes.io/managed-by': 'Helm' });
      const object = await this.cluster.placed(withMetadata(marked, 'annotations', annotations), release.namespace);
      const live = await this.cluster.get(object);
      if ([object, live].some((each) => isMarked(each, `${GROUP}/driftDetection`, 'disabled'))) continue;
      const dryRun = await this.cluster.apply(object, { isDryRun: true });
      if (live === undefined) await this.cluster.create(object);
      else if (wouldChange(live, dryRun))
        await this.cluster.replace({ ...dryRun, metadata: { ...dryRun.metadata, managedFields: undefined } });
    }
  }

  private async uninstall(release: FluxObject): Promise<void> {
    if (release.status.get('history').items().length > 0) await this.helm.run(['uninstall', ...helmArgs(release)]);
    if (!release.status.get('helmChart').exists) return;
    await (await FluxObject.open(this.sourceController, helmChartOf(release))).removeFinalizer();
    await this.cluster.delete(helmChartOf(release));
  }

  private get sourceController(): Cluster {
    return new Cluster(this.lab.client, 'source-controller');
  }
}

/** The `helm` command keeps a release's records beside its members, so neither namespace can be set alone. */
function helmArgs({ spec, name, namespace }: FluxObject): [name: string, namespace: string] {
  if (spec.get('targetNamespace').exists || spec.get('storageNamespace').exists)
    throw new Error('The stand-in for helm-controller installs only into the namespace of the HelmRelease.');
  return [spec.get('releaseName').string ?? name, `--namespace=${namespace}`];
}

function helmChartOf({ spec, name, namespace }: FluxObject): Reference {
  const home = spec.get('chart', 'spec', 'sourceRef', 'namespace').string ?? namespace;
  return reference(SOURCE_API, 'HelmChart', home, `${namespace}-${name}`);
}
