import { getOrCreate, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { kindKey, type KindKey } from '@/lib/k8s/identity';
import { errorMessage } from '@/lib/k8s/text';
import type { Clock } from '@/server/platform/timing';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { statusOf, TransportError } from '@/server/sources/cluster/connect/errors';
import { ListLimiter } from './list-limiter';
import { RANK, type Resource } from './resource';

const TIMEOUT_MS = 10_000;
const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

/** Metrics and health probes are not cluster state, and `events.k8s.io` duplicates the core Events. */
const SKIPPED_GROUPS = /^(events|((custom|external)\.)?metrics)\.k8s\.io$/;
/** To list OpenShift's ProjectRequests only asks whether one may create a project: the answer is a Status, or 403. */
const SKIPPED_KINDS = new Set(['core/ComponentStatus', 'project.openshift.io/ProjectRequest']);

export type Discovery = {
  resources: Map<KindKey, Resource>;
  /** Groups whose kinds could not be learned, with the reason. */
  deadGroups: Map<string, string>;
};

type GroupVersion = { group: string; version: string; entries: Field[]; failure?: string };

/** Every listable kind, in its most preferred version. Throws only when the API server itself does not answer. */
export async function discover(client: ClusterClient, clock: Clock, signal: AbortSignal): Promise<Discovery> {
  const limiter = new ListLimiter(clock);
  const get = async (path: string, accept?: string): Promise<Field> =>
    new Field(await client.json(path, { signal, accept, timeoutMs: TIMEOUT_MS }));

  async function readLegacy(group: string, version: string): Promise<GroupVersion> {
    const path = group === '' ? `/api/${version}` : `/apis/${group}/${version}`;
    try {
      const list = await limiter.run(RANK.core, signal, () => get(path));
      return { group, version, entries: list.itemsAt('resources') };
    } catch (error) {
      if (group === '' || signal.aborted) throw error;
      return { group, version, entries: [], failure: statusOf(error) === 404 ? undefined : errorMessage(error) };
    }
  }

  async function readRoot(path: string): Promise<GroupVersion[]> {
    const root = await get(path, AGGREGATED);
    if (root.get('kind').string === 'APIGroupDiscoveryList') return root.itemsAt('items').flatMap(readAggregated);
    const core = root.get('versions').strings.map((version) => readLegacy('', version));
    const named = root
      .itemsAt('groups')
      .flatMap((group) => legacyVersions(group).map((version) => readLegacy(group.get('name').string ?? '', version)));
    return Promise.all([...core, ...named]);
  }

  const [core, named] = await Promise.all([readRoot('/api'), readRoot('/apis')]);
  if (core.length === 0) throw new TransportError('MALFORMED', 'it lists no core API');
  return collect([...core, ...named]);
}

/** Versions come in order of preference. */
function readAggregated(item: Field): GroupVersion[] {
  const group = item.get('metadata', 'name').string ?? '';
  return item.itemsAt('versions').map((entry) => {
    const version = entry.get('version').string ?? '';
    return entry.get('freshness').string === 'Stale'
      ? { group, version, entries: [], failure: 'the server behind its APIService does not answer' }
      : { group, version, entries: entry.itemsAt('resources') };
  });
}

function legacyVersions(group: Field): string[] {
  const entries = [group.get('preferredVersion'), ...group.itemsAt('versions')];
  return unique(entries.flatMap((entry) => entry.get('version').string ?? []));
}

function collect(versions: GroupVersion[]): Discovery {
  const discovery: Discovery = { resources: new Map(), deadGroups: new Map() };
  // Old servers also serve a few kinds under "extensions". Prefer the newer group.
  const isOld = ({ group }: GroupVersion): number => Number(group === 'extensions');
  for (const { group, version, entries, failure } of versions.toSorted((a, b) => isOld(a) - isOld(b))) {
    if (failure) discovery.deadGroups.set(group, `The API ${group}/${version} is unavailable: ${failure}.`);
    if (SKIPPED_GROUPS.test(group)) continue;
    for (const entry of entries) {
      const resource = readResource(group, version, entry);
      if (resource === undefined || SKIPPED_KINDS.has(resource.key)) continue;
      const { info } = getOrCreate(discovery.resources, resource.key, () => resource);
      info.versions = unique([...(info.versions ?? []), version]);
    }
  }
  return discovery;
}

/** Reads an entry of either format. */
function readResource(group: string, version: string, entry: Field): Resource | undefined {
  const plural = entry.get('resource').string ?? entry.get('name').string;
  const kind = entry.get('responseKind', 'kind').string ?? entry.get('kind').string;
  const verbs = entry.get('verbs').strings;
  if (plural === undefined || kind === undefined || plural.includes('/') || !verbs.includes('list')) return undefined;
  const namespaced = entry.get('namespaced').isTrue || entry.get('scope').string === 'Namespaced';
  const info: Resource['info'] = { version, plural, namespaced };
  for (const key of ['shortNames', 'categories'] as const) {
    const values = entry.get(key).strings;
    if (values.length > 0) info[key] = values;
  }
  return { key: kindKey(group, kind), group, kind, watchable: verbs.includes('watch'), info };
}
