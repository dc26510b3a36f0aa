import { Cluster, groupAndVersion, reference, type Reference } from '@/lab/gitops/cluster';
import { withMetadata } from '@/lab/gitops/manifests';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { errorMessage } from '@/lib/k8s/text';
import { applyInStages, ownerLabels, prune } from './apply';
import { build } from './build';
import type { Artifact, Sources } from './sources';
import { FluxObject, isReady } from './status';

export const KUSTOMIZE_API = 'kustomize.toolkit.fluxcd.io/v1';

type InventoryEntry = { id: string; v: string };

/** Stands in for Flux's kustomize-controller. */
export class KustomizeController {
  private readonly cluster: Cluster;
  private readonly statusWriter: Cluster;

  constructor(
    private readonly lab: Lab,
    private readonly sources: Sources,
  ) {
    this.cluster = new Cluster(lab.client, 'kustomize-controller');
    this.statusWriter = new Cluster(lab.client, 'gotk-kustomize-controller');
  }

  /** A failure goes into the status, and is not thrown. */
  async reconcile(namespace: string, name: string): Promise<KubeObject> {
    const target = reference(KUSTOMIZE_API, 'Kustomization', namespace, name);
    const kustomization = await FluxObject.open(this.statusWriter, target);
    if (kustomization.isDeleted) await this.finalize(kustomization);
    else if (!kustomization.spec.get('suspend').isTrue) await this.attempt(kustomization);
    return kustomization.body;
  }

  private async attempt(kustomization: FluxObject): Promise<void> {
    const { spec, namespace: home } = kustomization;
    const artifact = await this.sources.fetch(spec.get('sourceRef'), home);
    if (!artifact) return kustomization.report({ Ready: ['False', 'ArtifactFailed', 'Source artifact not found'] });
    for (const { name = '', namespace = home } of spec
      .get('dependsOn')
      .items()
      .map(({ stringMap }) => stringMap)) {
      if (isReady(await this.cluster.get(reference(KUSTOMIZE_API, 'Kustomization', namespace, name)))) continue;
      const message = `dependency '${namespace}/${name}' is not ready`;
      return kustomization.report({ Ready: ['False', 'DependencyNotReady', message] });
    }
    return this.deploy(kustomization, artifact);
  }

  private async deploy(kustomization: FluxObject, { revision, origin, folder }: Artifact): Promise<void> {
    const { spec } = kustomization;
    const labels = ownerLabels(kustomization);
    let [step, failure] = [`Fetching manifests for revision ${revision}`, 'BuildFailed'];
    await kustomization.report({
      Reconciling: ['True', 'Progressing', step],
      Ready: ['Unknown', 'Progressing', 'Reconciliation in progress'],
    });
    try {
      step = `Building manifests for revision ${revision}`;
      await kustomization.report({ Reconciling: ['True', 'Progressing', step] }, { lastAttemptedRevision: revision });
      const objects = (await build(this.lab, this.cluster, kustomization, folder))
        .map((object) =>
          withMetadata(object, 'labels', { ...labels, ...spec.get('commonMetadata', 'labels').stringMap }),
        )
        .map((object) => withMetadata(object, 'annotations', spec.get('commonMetadata', 'annotations').stringMap));

      [step, failure] = [`Detecting drift for revision ${revision}`, 'ReconciliationFailed'];
      await kustomization.report({ Reconciling: ['True', 'Progressing', step] });
      await applyInStages(this.cluster, objects);
      const entries = await Promise.all(objects.map(async (object) => entryOf(await this.cluster.placed(object))));

      failure = 'PruneFailed';
      const stale = entriesOf(kustomization.body).filter((old) => !entries.some(({ id }) => id === old.id));
      if (spec.get('prune').isTrue) await prune(this.cluster, stale.map(memberOf), labels);
      await kustomization.ready('ReconciliationSucceeded', `Applied revision: ${revision}`, {
        inventory: { entries },
        lastAppliedRevision: revision,
        lastAppliedOriginRevision: origin,
      });
    } catch (error) {
      await kustomization.report({
        Reconciling: ['True', 'ProgressingWithRetry', step],
        Ready: ['False', failure, errorMessage(error)],
      });
    }
  }

  private async finalize(kustomization: FluxObject): Promise<void> {
    const { spec } = kustomization;
    const policy = spec.get('deletionPolicy').string ?? 'MirrorPrune';
    const deletes = policy === 'MirrorPrune' ? spec.get('prune').isTrue : policy !== 'Orphan';
    if (deletes && !spec.get('suspend').isTrue)
      await prune(this.cluster, inventoryOf(kustomization.body), ownerLabels(kustomization));
    await kustomization.removeFinalizer();
  }
}

export function inventoryOf(kustomization: KubeObject): Reference[] {
  return entriesOf(kustomization).map(memberOf);
}

function entriesOf({ status }: KubeObject): InventoryEntry[] {
  return (new Field(status).get('inventory', 'entries').value ?? []) as InventoryEntry[];
}

function entryOf(object: KubeObject): InventoryEntry {
  const [group, v] = groupAndVersion(object);
  const { namespace = '', name } = object.metadata;
  return { id: [namespace, name.replaceAll(':', '__'), group, object.kind].join('_'), v };
}

function memberOf({ id, v }: InventoryEntry): Reference {
  const [namespace, ...rest] = id.split('_');
  const [group, kind = ''] = rest.splice(-2);
  return reference(group ? `${group}/${v}` : v, kind, namespace, rest.join('_').replaceAll('__', ':'));
}
