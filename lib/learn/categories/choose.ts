import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isSystemNamespace } from '@/lib/analysis/rbac/kubernetes-own';
import { groupBy } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import { DEPLOYMENT, POD, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { countOf, WORKLOADS } from '@/lib/learn/telling/objects';
import { query } from '@/lib/query/query';

/** The usual namespaces of add-ons. They rank below the team's namespaces as examples, and above Kubernetes' own. */
const PLATFORM =
  /^(kube|openshift|gke|gmp|cattle|calico|tigera|linkerd|istio|ingress)(-|$)|-(system|operator)$|^(monitoring|observability|logging|cert-manager|argocd|kyverno|velero|traefik|local-path-storage|kubernetes-dashboard)$/;
/** The search ends after so many candidates, which bounds the work in a cluster of any size. */
const MOST_CANDIDATES = 60;

/** How good an example an object is: false or 0 if it is none. The score must not depend on the object's state. */
export type Score = (summary: Summary) => number | boolean;

/** The team's namespaces, then add-ons', then Kubernetes' own; in each tier, the one with most workloads first. */
const tiersOf = query((db: ClusterView): string[][] => {
  const tierOf = (name: string): number => (isSystemNamespace(name) ? 2 : Number(PLATFORM.test(name)));
  const ranked = [...db.counts.keys()]
    .filter((name) => name !== CLUSTER_SCOPE)
    .map((name) => ({ name, size: countOf(db, DEPLOYMENT, name) + countOf(db, STATEFUL_SET, name) }))
    .sort((a, b) => b.size - a.size || compareText(a.name, b.name))
    .map(({ name }) => name);
  const tiers = groupBy(ranked, tierOf);
  return [0, 1, 2].map((tier) => tiers.get(tier) ?? []);
});

/** Picks examples by specs and names alone, so that a walkthrough does not jump about as states change. */
export class Chooser {
  private readonly tiers: string[][];

  constructor(
    private readonly db: ClusterView,
    /** The namespace that the viewer has chosen, which comes before all others. */
    readonly chosen: string | undefined,
  ) {
    const isChosen = chosen !== undefined && chosen !== CLUSTER_SCOPE;
    this.tiers = [isChosen ? [chosen] : [], ...tiersOf(db), [CLUSTER_SCOPE]];
  }

  /** The highest score in the first tier that has an example. A tie goes by namespace, kind and name. */
  best(kinds: readonly KindKey[], score: Score = () => true): Summary | undefined {
    const present = kinds.filter((kind) => countOf(this.db, kind) > 0);
    for (const tier of this.tiers) {
      let best: { summary: Summary; points: number } | undefined;
      let candidates = 0;
      for (const summary of this.objectsIn(tier, present)) {
        const points = Number(score(summary));
        if (points > (best?.points ?? 0)) best = { summary, points };
        if (points > 0 && ++candidates === MOST_CANDIDATES) break;
      }
      if (best) return best.summary;
    }
    return undefined;
  }

  /** Like `best`, among workloads. A pod is chosen only if no workload fits, since pods come and go. */
  workload(score: Score): Summary | undefined {
    const isFromCronJob = ({ kind, owners }: Summary): boolean => kind === 'Job' && owners.length > 0;
    let owners: Summary['owners'] | undefined;
    // Siblings share one `owners` array, so only the first of them is scored.
    const isFirstOfItsKin = (pod: Summary): boolean => {
      const isSibling = pod.owners.length > 0 && pod.owners === owners;
      owners = pod.owners;
      return !isSibling;
    };
    return (
      this.best(WORKLOADS, (each) => !isFromCronJob(each) && score(each)) ??
      this.best([POD], (pod) => !pod.facts.dormant && isFirstOfItsKin(pod) && score(pod))
    );
  }

  /** The first namespace that passes, in the same order. */
  namespace(test: (name: string) => boolean): string | undefined {
    return this.tiers.slice(0, -1).flat().find(test);
  }

  private *objectsIn(namespaces: readonly string[], kinds: readonly KindKey[]): Generator<Summary> {
    for (const namespace of namespaces) {
      const here = this.db.countsIn(namespace);
      for (const kind of kinds) {
        if (here?.has(kind)) for (const run of this.db.topology.runs(kind, namespace)) yield* run;
      }
    }
  }
}
