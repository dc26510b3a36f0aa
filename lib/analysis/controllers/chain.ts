import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { nameWithKind, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { HPA, NODE, POD } from '@/lib/k8s/kind-keys';
import type { Node } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { runsPods } from '@/lib/store/family';
import { adviceFor, titleOf } from './advice';
import { sourceOf, type DesiredSource } from './desired-source';
import { directoryOf } from './directory';
import { claimsOf, entriesOf, type Part } from './index/cohorts';
import { livenessOf } from './liveness';
import { sharesOf } from './shares';
import type { Liveness } from './types';

/** `controller` is the writer's key in the controller list. A person's tool or an installer has none. */
export type PartWriter = { name: string; controller?: string; manager?: string; inferred?: true; isDown?: true };

export type ChainOfControl = {
  source: DesiredSource;
  /** The source in a few words: "Helm release shop". */
  sourceTitle: string;
  /** The GitOps resource, if it can be seen. */
  via?: Node;
  /** From the top owner down to the object itself. */
  links: Node[];
  /** `spec` includes writers that only scale the object. */
  writers: Record<'spec' | 'status' | 'finalizers', PartWriter[]>;
  /** Where to change the object so that the change sticks, in a sentence or two. */
  advice: string;
  /** For a CRD, the operators of its kind. */
  operators?: { key: string; name: string; workload?: Node; liveness: Liveness }[];
};

/** From the source of desired state, through the owners, to an object. Undefined unless the object is present. */
export function chainOfControl(db: ClusterView, id: ObjectId): ChainOfControl | undefined {
  const { topology } = db;
  const summary = topology.get(id);
  const object = topology.body(id);
  if (summary === undefined || object === undefined) return undefined;
  const links = ownersDownTo(db, summary);
  const [top = id] = links;
  const source = sourceOf(db, top);
  const via = source.type === 'gitops' ? source.owner : undefined;
  const nodes = links.map((link) => db.node(link));
  const scaler = unique([id, top])
    .flatMap((each) => (runsPods(topology, each) ? topology.referrers(each) : []))
    .find(({ kindKey }) => kindKey === HPA)?.id;
  const defined = summary.facts.defines?.kind;
  return {
    source,
    sourceTitle: titleOf(source),
    via: via === undefined ? undefined : db.node(via),
    links: nodes,
    writers: writersOf(db, summary, object),
    advice: adviceFor(source, nodes, scaler && nameWithKind(scaler)),
    operators: defined === undefined ? undefined : operatorsOf(db, defined),
  };
}

/**
 * Follows controller references, and also a sole owner, since some operators do not set `controller: true`. The top
 * owner may not exist.
 */
function ownersDownTo({ topology }: ClusterView, summary: Summary): ObjectId[] {
  const chain = [summary];
  for (const link of chain) {
    const { owners, id, kindKey } = link;
    const owner = owners.find(({ controller }) => controller) ?? (owners.length === 1 ? owners[0] : undefined);
    // A Node owns a static pod's mirror pod, but does not control it.
    if (owner === undefined || (owner.kind === NODE && kindKey === POD)) break;
    const found = topology.owners(link).find((each) => each.kindKey === owner.kind && each.name === owner.name);
    if (found && !chain.includes(found)) chain.push(found);
    if (found) continue;
    const absent = topology.incoming(id).find(({ type, from }) => type === 'owns' && from.endsWith(`/${owner.name}`));
    return [...(absent ? [absent.from] : []), ...chain.map((each) => each.id).reverse()];
  }
  return chain.map(({ id }) => id).reverse();
}

function writersOf(db: ClusterView, summary: Summary, object: KubeObject): ChainOfControl['writers'] {
  const { topology } = db;
  const shares = sharesOf(topology, summary);
  const tools = entriesOf(object)
    .flatMap(claimsOf)
    .filter(({ manager }) => controlOf(topology).isSource(manager));
  const of = (...parts: Part[]): PartWriter[] => {
    const own = shares.filter(({ part }) => parts.includes(part));
    const controllers = [...groupBy(own, ({ profile }) => profile)].map(([profile, [{ manager, inferred }]]) => ({
      name: profile.name,
      controller: profile.key,
      manager,
      inferred,
      isDown: livenessOf(db, profile).state === 'down' || undefined,
    }));
    const names = unique(tools.flatMap(({ manager, part }) => (parts.includes(part) ? manager : [])));
    return [...names.map((name) => ({ name, manager: name })), ...controllers];
  };
  return { spec: of('spec', 'scale'), status: of('status'), finalizers: of('finalizers') };
}

function operatorsOf(db: ClusterView, kind: KindKey): ChainOfControl['operators'] {
  return (directoryOf(db.topology).operators.get(kind) ?? []).map(({ profile }) => {
    const { key, name, workloads } = profile;
    const [workload] = workloads.map((id) => db.node(id));
    return { key, name, workload, liveness: livenessOf(db, profile) };
  });
}
