import { loggedChanges, restoredIn } from '@/lib/analysis/changes/change-log';
import { stepsTo } from '@/lib/analysis/changes/versions';
import { isObserved } from '@/lib/analysis/changes/observed';
import { WriteLog } from '@/lib/analysis/hazards/write-log';
import { podIn } from '@/lib/analysis/posture/workloads';
import { isStatusOnly, storedFieldChanges, type FieldChange } from '@/lib/k8s/changes/field-changes';
import { Field, isWithin } from '@/lib/k8s/field';
import { isIn, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { JOB, NAMESPACE, REPLICA_SET, SERVICE } from '@/lib/k8s/kind-keys';
import { maskDigests } from '@/lib/k8s/redaction';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import type { Graph } from '@/lib/store/graph';
import { groupOf } from '@/lib/store/inputs';
import type { Indexer, Write } from '@/lib/store/plugin';
import { summarize } from '@/lib/store/summarize';
import type { Topology } from '@/lib/store/topology';

export type Version = { summary: Summary; object: KubeObject };

/** A write that may have changed whether some call succeeds. */
export type RoutingChange = {
  id: ObjectId;
  /** The position of this write among all routing changes. Those from history come first. */
  order: number;
  /** Undefined for a previewed change, which has no time. */
  at?: number;
  /** Undefined for a creation or a deletion. */
  fields?: string[];
  /** Undefined for a creation. */
  before?: Version;
};

/** A query input. Its group is a namespace. */
const ROUTING_CHANGES = Symbol('routing changes');
const OF_TEMPLATE =
  /^\.(metadata\.labels|spec\.(dnsPolicy|dnsConfig|hostNetwork|hostAliases|nodeName|nodeSelector|affinity|tolerations)\b|spec\.(initC|c)ontainers(\[[^\]]*\])?($|\.(env|command|args|ports)\b))/;

/** Keeps the earlier versions of Services, NetworkPolicies, Namespaces and workloads. An overlay counts as a change. */
export class RoutingChanges implements Indexer {
  private readonly log = new WriteLog<RoutingChange>((id) => this.invalidate(id));
  private readonly overlaid = new Map<ObjectId, RoutingChange | undefined>();
  private count = 0;

  constructor(private readonly graph: Graph) {}

  follow(write: Write): void {
    const change = isObserved(this.graph, write) ? this.changeOf(write) : undefined;
    if (change) this.log.add(write.id, { ...change, at: write.at });
  }

  /** Called twice for each object: when a preview's overlay is applied, and when it is removed. */
  followOverlay(write: Write): void {
    if (!this.overlaid.delete(write.id)) this.overlaid.set(write.id, this.changeOf(write));
    this.invalidate(write.id);
  }

  /** The changes in a namespace that the viewer may know of. */
  seenIn(topology: Topology, namespace: string): RoutingChange[] {
    const logged = [...this.log.ids()].filter((id) => isIn(id, namespace)).flatMap((id) => this.log.of(id));
    const visible = logged.filter(({ id, at = Infinity }) => topology.allowsAt(id, at));
    const restored = restoredIn(topology, namespace).flatMap((id) => this.fromHistory(topology, id));
    return [...restored, ...visible, ...this.overlaidIn(topology, namespace)];
  }

  overlaidIn(topology: Topology, namespace: string): RoutingChange[] {
    topology.read(ROUTING_CHANGES, namespace);
    return [...this.overlaid].flatMap(([id, change]) =>
      change && isIn(id, namespace) && topology.allows(id) ? change : [],
    );
  }

  /** Changes from before this process started. */
  private fromHistory(topology: Topology, id: ObjectId): RoutingChange[] {
    const changes = loggedChanges(topology, id);
    const definition = this.graph.catalog.get(parseId(id).kindKey);
    const present = topology.get(id);
    if (present && !bearsOnCalls(present)) return [];
    return stepsTo(topology.storedBody(id), changes).flatMap(({ change: { at, isRestored }, before, after }) => {
      const version = before && {
        summary: { ...summarize(maskDigests(before), definition), applied: true },
        object: trimmed(before),
      };
      const summary = version?.summary ?? present;
      if (!isRestored || summary === undefined || !bearsOnCalls(summary)) return [];
      const fields = before && after && routingFields(summary, before, after);
      return fields?.length === 0 ? [] : [{ id, order: at - Number.MAX_SAFE_INTEGER, at, fields, before: version }];
    });
  }

  private invalidate(id: ObjectId): void {
    this.graph.invalidate(ROUTING_CHANGES, groupOf(id));
  }

  private changeOf({ id, before, after, object, previous }: Write): RoutingChange | undefined {
    const summary = after ?? before;
    if (summary === undefined || !bearsOnCalls(summary)) return undefined;
    const old = previous();
    const fields = old && object && routingFields(summary, old, object);
    if (fields?.length === 0) return undefined;
    return { id, order: this.count++, fields, before: before && old && { summary: before, object: trimmed(old) } };
  }
}

/** ReplicaSets and Jobs that a controller creates are left out, since they only repeat its template. */
function bearsOnCalls({ kindKey, facts, owners }: Summary): boolean {
  if (facts.templateLabels) return owners.length === 0 || (kindKey !== REPLICA_SET && kindKey !== JOB);
  return kindKey === SERVICE || kindKey === NETWORK_POLICY || kindKey === NAMESPACE;
}

function routingFields(summary: Summary, old: KubeObject, object: KubeObject): string[] {
  if (isStatusOnly(old, object)) return [];
  const template = podIn(new Field(object), summary).path;
  const matters = ({ field, before, after }: FieldChange): boolean => {
    if (summary.kindKey === NAMESPACE) return isWithin(field, 'metadata.labels');
    if (!summary.facts.templateLabels) return isWithin(field, 'spec');
    if (field === 'spec.replicas') return before === 0 || after === 0;
    return isWithin(field, template) && OF_TEMPLATE.test(field.slice(template.length));
  };
  return storedFieldChanges(old, object)
    .filter(matters)
    .map(({ field }) => field);
}

function trimmed({ apiVersion, kind, metadata: { name, namespace }, spec }: KubeObject): KubeObject {
  return maskDigests({ apiVersion, kind, metadata: { name, namespace }, spec });
}
