import type { Lab } from '@/lab/lab';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { sourceStatus } from '@/lib/views/source-status';
import { Engine } from '@/server/engine/engine';
import type { Clock } from '@/server/platform/timing';
import { openCluster } from '../cluster-source';

/** An engine over a real cluster, with a record of all that its source emitted. */
export class Viewer {
  private static readonly all: Viewer[] = [];

  private constructor(
    readonly engine: Engine,
    private readonly events: SourceEvent[],
  ) {
    Viewer.all.push(this);
  }

  /** Resolves after the first sync. */
  static async open(kubeconfig: string, namespaces: string[] = []): Promise<Viewer> {
    const viewer = await Viewer.start(kubeconfig, namespaces);
    const problem = await viewer.engine.firstSync();
    if (problem) throw new Error(problem.message);
    return viewer;
  }

  static async start(kubeconfig: string, namespaces: string[], clock?: Clock): Promise<Viewer> {
    const source = (await openCluster({ kubeconfig, namespaces, env: { PATH: process.env.PATH }, clock }))!;
    const events: SourceEvent[] = [];
    const engine = new Engine({
      info: source.info,
      now: () => source.now(),
      run: (emit, signal) =>
        source.run((event) => {
          events.push(event);
          emit(event);
        }, signal),
    });
    return new Viewer(engine.start(), events);
  }

  static async stopAll() {
    await Promise.all(Viewer.all.map((viewer) => viewer.stop()));
  }

  get reading() {
    return this.engine.read(EVERYTHING);
  }

  get topology() {
    return this.reading.topology;
  }

  get light() {
    return sourceStatus(this.reading, this.engine.source.info).light;
  }

  get ids() {
    return this.topology.everythingIn(null).map(({ id }) => id);
  }

  statusOf(kind: string, namespace: string | null = null) {
    return this.topology.coverageOf(kind, namespace)?.status;
  }

  historyOf(id: string) {
    return this.events.flatMap((event) => {
      if (event.type === 'upsert' && idOf(event.object) === id) return ['upsert'];
      return event.type === 'delete' && event.id === id ? ['delete'] : [];
    });
  }

  /** The ids whose whole bodies differ, or that only one side has. */
  differencesFrom(objects: KubeObject[]) {
    const wanted = new Map(objects.map((object) => [idOf(object), object]));
    const { topology } = this;
    return [...new Set([...wanted.keys(), ...this.ids])].filter((id) => !deepEqual(topology.body(id), wanted.get(id)));
  }

  stop() {
    return this.engine.stop();
  }
}

/** Every object but Events, which live beside the graph, and the health probes. */
export async function kubectlGet(lab: Lab): Promise<KubeObject[]> {
  const names = (await lab.kubectl(['api-resources', '--verbs=list', '-o', 'name'])).trim().split('\n');
  const kinds = names.filter((name) => !/^(events|componentstatuses)/.test(name)).join();
  const list = await lab.kubectl(['get', kinds, '--all-namespaces', '--show-managed-fields', '-o', 'json']);
  return (JSON.parse(list) as { items: KubeObject[] }).items;
}

export function configMap(namespace: string, name: string, uid?: string) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, uid }, data: { key: name } };
}

/** It needs a ConfigMap and a Secret that do not exist. */
export function pod(namespace: string) {
  const envFrom = [{ configMapRef: { name: 'absent' } }, { secretRef: { name: 'absent' } }];
  const spec = { containers: [{ name: 'web', image: 'web', envFrom }] };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: 'web' }, spec };
}

export function definition(kind: string, group: string, versions = ['v1']) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object' } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: versions.map((name) => ({ name, served: true, storage: name === 'v1', schema })),
    },
  };
}
