/** `holds` are the clusters that the replica has locked. */
export type Candidate = { offers: readonly string[]; holds: readonly string[] };

/**
 * Assigns each cluster to a replica. Every replica computes the same result from the same locks, and must still win the
 * lock. A cluster moves only to even out the load, since a move leaves a gap in history.
 */
export function place<Replica extends Candidate>(replicas: readonly Replica[]): Map<string, Replica> {
  const plan = new Map(replicas.flatMap((replica) => replica.holds.map((name) => [name, replica] as const)));
  const loads = new Map(replicas.map((replica) => [replica, replica.holds.length]));
  const loadOf = (replica: Replica | undefined): number => (replica ? (loads.get(replica) ?? 0) : Infinity);
  const names = [...new Set(replicas.flatMap(({ offers }) => offers))].sort();

  for (;;) {
    // Clusters that nobody holds come first, and then those of the busiest replica.
    const move = names
      .map((name) => {
        const [to] = replicas.filter(({ offers }) => offers.includes(name)).sort((a, b) => loadOf(a) - loadOf(b));
        return { name, from: plan.get(name), to };
      })
      .filter(({ from, to }) => loadOf(from) > loadOf(to) + 1)
      .sort((a, b) => Math.min(loadOf(b.from), names.length + 1) - Math.min(loadOf(a.from), names.length + 1))[0];
    if (move?.to === undefined) return plan;
    const { name, from, to } = move;
    if (from) loads.set(from, loadOf(from) - 1);
    loads.set(to, loadOf(to) + 1);
    plan.set(name, to);
  }
}
