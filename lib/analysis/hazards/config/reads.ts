// The configuration that a pod's containers read only at their start. The kubelet refreshes all other mounted files.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field, isWithin, keyPath } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { containersOf, isLongRunning, statusOf, type Container } from '@/lib/kinds/workloads/template/containers';
import { environmentSources } from '@/lib/kinds/workloads/template/environment';
import { mountedFiles, volumesOf } from '@/lib/kinds/workloads/template/volumes';
import { query } from '@/lib/query/query';
import { SECTIONS } from './entries';

export type ConfigRead = {
  source: ObjectId;
  at: number;
  /** Prefixes of the entries' field paths, such as `data.mode`, or `data` for every key. */
  fields: string[];
  /** Entries that a variable of the same name overrides. */
  except: string[];
};
type Use = Omit<ConfigRead, 'at'>;

export function covers({ fields, except }: ConfigRead, entry: string): boolean {
  return fields.some((field) => isWithin(entry, field)) && !except.includes(entry);
}

export const readsOf = query(({ topology }: ClusterView, id: ObjectId): ConfigRead[] => {
  const pod = new Field(topology.body(id));
  const created = pod.get('metadata', 'creationTimestamp').time ?? -Infinity;
  return containersOf(pod.get('spec'))
    .filter(isLongRunning)
    .flatMap((container) => {
      const started = statusOf(pod, container).get('state', 'running', 'startedAt').time;
      if (started === undefined) return [];
      // A Node's clock may be slow, but no container starts before its pod is made.
      const at = Math.max(started, created);
      return [...variables(id, pod, container), ...subPaths(id, pod, container)].map((use) => ({ ...use, at }));
    });
});

function variables(id: ObjectId, pod: Field, { field: container }: Container): Use[] {
  const names = container.itemsAt('env').flatMap((variable) => variable.get('name').string ?? []);
  return environmentSources(pod.get('spec'), parseId(id).namespace)
    .filter(({ field }) => isWithin(field, container.path))
    .map(({ id: source, key, field }) => {
      if (key !== undefined) return { source, fields: [keyPath('data', key)], except: [] };
      const from = container.itemsAt('envFrom').find(({ path }) => isWithin(field, path));
      const prefix = from?.get('prefix').string ?? '';
      const overridden = names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
      return { source, fields: ['data'], except: overridden.map((name) => keyPath('data', name)) };
    });
}

function subPaths(id: ObjectId, pod: Field, { field: container }: Container): Use[] {
  const spec = pod.get('spec');
  return container.itemsAt('volumeMounts').flatMap((mount) => {
    const subPath = mount.get('subPath').string;
    const volume = volumesOf(spec, pod).find((each) => each.get('name').string === mount.get('name').string);
    // The file that a subPathExpr names is unknown, so such a mount is skipped.
    if (subPath === undefined || volume === undefined) return [];
    const items = [volume, ...volume.itemsAt('projected', 'sources')].flatMap((holder) =>
      ['configMap', 'secret'].flatMap((type) => holder.get(type, 'items').items('path')),
    );
    const isMounted = (field: string): boolean =>
      items.some((item) => isWithin(field, item.path) && `${item.get('path').string ?? ''}/`.startsWith(`${subPath}/`));
    return mountedFiles(volume, spec, parseId(id))
      .filter(({ key, field }) => key === undefined || isMounted(field))
      .map(({ id: source, key = subPath }) => ({
        source,
        fields: SECTIONS.map((section) => keyPath(section, key)),
        except: [],
      }));
  });
}
