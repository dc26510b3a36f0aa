import { apiTime } from '@/lab/api/objects';
import { Cluster, reference } from '@/lab/gitops/cluster';
import { installLooseCrds } from '@/lab/gitops/crds';
import { isDefinition } from '@/lab/gitops/manifests';
import type { Repository } from '@/lab/gitops/repository';
import type { Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, type JsonObject } from '@/lib/k8s/json';
import { errorMessage } from '@/lib/k8s/text';
import { annotationOf, compare, hasSyncOption, HOME, identityOf, trackedObjects, type Resource } from './compare';
import { render, type Rendered } from './render';

export const ARGO_API = 'argoproj.io/v1alpha1';
const FINALIZER = 'resources-finalizer.argocd.argoproj.io';
const MOST_HISTORY = 10;

type Comparison = { application: KubeObject; revision: string; rendered: Rendered; resources: Resource[] };

/** Stands in for Argo CD's application controller, in the namespace `argocd`. */
export class ArgoCd {
  /** Members are written under one field manager, and the Application under another. */
  private readonly members: Cluster;
  private readonly controller: Cluster;

  private constructor(
    private readonly lab: Lab,
    private readonly repositories: readonly Repository[],
  ) {
    this.members = new Cluster(lab.client, 'argocd-controller');
    this.controller = new Cluster(lab.client, 'argocd-application-controller');
  }

  static async install(lab: Lab, repositories: readonly Repository[]): Promise<ArgoCd> {
    await installLooseCrds(lab, [{ group: 'argoproj.io', versions: ['v1alpha1'], kind: 'Application' }]);
    await new Cluster(lab.client, 'lab').apply(reference('v1', 'Namespace', undefined, HOME));
    return new ArgoCd(lab, repositories);
  }

  /** What the controller does unasked: it compares, syncs if the policy says so, or completes a deletion. */
  async reconcile(name: string, namespace = HOME): Promise<void> {
    const application = await this.controller.read(reference(ARGO_API, 'Application', namespace, name));
    if (application.metadata.deletionTimestamp !== undefined) return this.finalize(application);
    const comparison = await this.refresh(application);
    const root = new Field(application);
    const automated = root.get('spec', 'syncPolicy', 'automated');
    const prune = automated.get('prune').isTrue;
    const unsynced = comparison.resources.filter(({ isSynced }) => !isSynced);
    if (!automated.exists || !unsynced.some(({ target }) => prune || target)) return;

    const last = root.get('status', 'operationState');
    const isAttempted =
      last.get('syncResult', 'revision').string === comparison.revision &&
      deepEqual(last.get('syncResult', 'source').value, root.get('spec', 'source').value);
    if (isAttempted && !(automated.get('selfHeal').isTrue && last.get('phase').string === 'Succeeded')) return;
    // Self-healing syncs only what differs, and a partial sync is not added to the history.
    await this.operate(this.controller, comparison, { automated: true }, prune, isAttempted ? unsynced : undefined);
  }

  /** As `argocd app sync` does. */
  async sync(name: string, { namespace = HOME, prune = false } = {}): Promise<void> {
    const application = await this.controller.read(reference(ARGO_API, 'Application', namespace, name));
    const server = new Cluster(this.lab.client, 'argocd-server');
    await this.operate(server, await this.refresh(application), { username: 'admin' }, prune);
  }

  private async refresh(before: KubeObject, earlier?: Rendered): Promise<Comparison> {
    const spec = new Field(before.spec);
    const repository = this.repositories.find(({ url }) => url === spec.get('source', 'repoURL').string);
    if (repository === undefined) throw new Error(`The lab has no repository for Application ${before.metadata.name}.`);
    const rendered = earlier ?? (await render(this.lab, before, await repository.export()));
    const resources = await compare(this.members, before, rendered.objects);
    const application = await this.controller.merge(before, {
      status: {
        controllerNamespace: HOME,
        reconciledAt: apiTime(Date.now()),
        sourceType: rendered.sourceType,
        health: { status: resources.every(({ live }) => live) ? 'Healthy' : 'Missing' },
        sync: {
          status: resources.every(({ isSynced }) => isSynced) ? 'Synced' : 'OutOfSync',
          revision: repository.head,
          comparedTo: { source: spec.get('source').value, destination: spec.get('destination').value },
        },
        resources: resources.map(({ object, target, isSynced }) => ({
          ...identityOf(object),
          status: isSynced ? 'Synced' : 'OutOfSync',
          requiresPruning: target ? undefined : true,
        })),
      },
    });
    return { application, revision: repository.head, rendered, resources };
  }

  /** The writes, in order: `operation`, a running `operationState`, the members, `history`, the outcome, a refresh. */
  private async operate(
    asker: Cluster,
    { application, revision, rendered, resources }: Comparison,
    initiatedBy: JsonObject,
    prune: boolean,
    only?: Resource[],
  ): Promise<void> {
    const root = new Field(application);
    const [source, options] = [root.get('spec', 'source').value, root.get('spec', 'syncPolicy', 'syncOptions')];
    const sync = {
      revision,
      prune,
      syncOptions: options.value,
      resources: only?.map(({ object }) => identityOf(object)),
    };
    const operation = { initiatedBy, sync };
    await asker.merge(application, { operation, status: { operationState: null } });
    const startedAt = apiTime(Date.now());
    await this.controller.merge(application, {
      status: { operationState: { operation, phase: 'Running', startedAt } },
    });

    const failure = await this.write(root, only ?? resources, prune).then(() => undefined, errorMessage);
    const finishedAt = apiTime(Date.now());
    if (failure === undefined && only === undefined) {
      const earlier = root.get('status', 'history').items();
      const id = (earlier.at(-1)?.get('id').number ?? -1) + 1;
      const entry = { id, revision, source, initiatedBy, deployStartedAt: startedAt, deployedAt: finishedAt };
      const history = [...earlier.map(({ value }) => value ?? null), entry].slice(-MOST_HISTORY);
      await this.controller.merge(application, { status: { history } });
    }
    const results = (only ?? resources).map(({ object, target }) => ({
      ...identityOf(object),
      syncPhase: 'Sync',
      status: failure ? 'SyncFailed' : target ? 'Synced' : isPruned(object, prune) ? 'Pruned' : 'PruneSkipped',
    }));
    const operationState = {
      phase: failure ? 'Failed' : 'Succeeded',
      message: failure
        ? `one or more objects failed to apply, reason: ${failure}`
        : 'successfully synced (all tasks run)',
      finishedAt,
      syncResult: { revision, source, resources: results },
    };
    await this.refresh(
      await this.controller.merge(application, { operation: null, status: { operationState } }),
      rendered,
    );
  }

  /** Argo CD applies with kubectl's own code, so the real kubectl does it here. */
  private async write(application: Field, resources: readonly Resource[], prune: boolean): Promise<void> {
    const options = application.get('spec', 'syncPolicy', 'syncOptions').strings;
    const destination = application.get('spec', 'destination', 'namespace').string ?? '';
    const namespace = reference('v1', 'Namespace', undefined, destination);
    const targets = resources.flatMap(({ target }) => target ?? []);
    if (options.includes('CreateNamespace=true') && !(await this.members.get(namespace))) targets.unshift(namespace);
    for (const { object, target } of resources) {
      if (!target && isPruned(object, prune)) await this.members.delete(object, 'Foreground');
    }
    if (targets.length === 0) return;
    const items = targets.toSorted((a, b) => Number(isDefinition(b)) - Number(isDefinition(a)));
    const flags = options.includes('ServerSideApply=true') ? ['--server-side', '--force-conflicts'] : [];
    await this.lab.kubectl(['apply', `--field-manager=${this.members.manager}`, ...flags, '-f', '-'], {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    });
  }

  /** Foreground deletion, the default, needs a lab whose garbage collector runs. */
  private async finalize(application: KubeObject): Promise<void> {
    const finalizers = new Field(application.metadata.finalizers).strings;
    const own = finalizers.find((name) => name.startsWith(FINALIZER));
    if (own === undefined) return;
    const doomed = (await trackedObjects(this.members, application)).filter(
      (object) =>
        object.metadata.uid !== application.metadata.uid &&
        !hasSyncOption(object, 'Delete=false') &&
        annotationOf(object, 'helm.sh/resource-policy') !== 'keep',
    );
    for (const object of doomed)
      await this.members.delete(object, own.endsWith('/background') ? 'Background' : 'Foreground');
    for (const object of doomed)
      await waitUntil(`${object.metadata.name} to go`, async () => !(await this.members.get(object)));
    await this.controller.merge(application, { metadata: { finalizers: finalizers.filter((name) => name !== own) } });
  }
}

function isPruned(object: KubeObject, prune: boolean): boolean {
  return prune && !hasSyncOption(object, 'Prune=false');
}
