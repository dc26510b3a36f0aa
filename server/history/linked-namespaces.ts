import { CLUSTER_SCOPE, kindKeyOf, parseId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { summarize } from '@/lib/store/summarize';
import { objectsAt } from './events';
import type { HistoryStore } from './history-store';
import type { PresentGraph } from './present-graph';

/** To find references that have since been removed, the objects of up to this many later changes are searched. */
const MOST_LATER_CHANGES = 500;

/** The namespaces with a reference to or from the wanted ones, now or after the change `seq`. */
export async function linkedNamespaces(
  present: PresentGraph,
  store: HistoryStore,
  seq: number,
  wanted: readonly string[],
): Promise<string[]> {
  const { graph } = present;
  const own = wanted.filter((namespace) => namespace !== CLUSTER_SCOPE);
  if (own.length === 0) return [];
  const earlier: Summary[] = [];
  for await (const { event } of objectsAt(store, seq, await store.editedAfter(seq, MOST_LATER_CHANGES))) {
    if (event.type !== 'upsert') continue;
    earlier.push(summarize(event.object, graph.catalog.get(kindKeyOf(event.object.apiVersion, event.object.kind))));
  }
  const targetsOf = ({ references }: Summary): (string | null)[] =>
    references.flatMap((reference) => {
      if ('id' in reference) return parseId(reference.id).namespace;
      const { kind, namespace, selector } = reference;
      return namespace ?? graph.objects.select(kind, null, selector).map(([first]) => first?.namespace ?? null);
    });
  const isOwn = (namespace: string | null): boolean => namespace !== null && own.includes(namespace);
  const linked = new Set<string | null>();
  for (const summary of [...present.summaries(own), ...earlier]) {
    if (isOwn(summary.namespace)) {
      for (const namespace of targetsOf(summary)) linked.add(namespace);
      const referrers = [...graph.references.byName.get(summary.id), ...graph.references.selectorsOf(summary)];
      for (const id of referrers) linked.add(graph.get(id)?.namespace ?? null);
    } else if (targetsOf(summary).some(isOwn)) linked.add(summary.namespace);
  }
  return [...linked].filter((namespace): namespace is string => namespace !== null && namespace !== CLUSTER_SCOPE);
}
