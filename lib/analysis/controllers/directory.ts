import { OPERATORS } from '@/lib/analysis/controllers/index/control-index';
import { controlOf } from '@/lib/analysis/controllers/index/visible-control';
import { getOrCreate, groupBy, unique } from '@/lib/k8s/collections';
import { parseId, splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE_BINDING, CRD } from '@/lib/k8s/kind-keys';
import { isAnonymous, isGitOps, usualName } from '@/lib/k8s/managers';
import { compareText, pluralOf } from '@/lib/k8s/text';
import { query } from '@/lib/query/query';
import type { TopologyDb, Topology } from '@/lib/store/topology';
import { actorOf, type Actor } from './attribution';
import { builtInNamed, CONTROLLER_ROLE, isCustomKind, PROCESSES } from './built-in';
import { holderOf, holdersOf, findWorkloads, type CustomKind, type ControllerWorkloads } from './controller-workloads';
import type { ManagedPart, Part } from './index/cohorts';
import type { Lease } from './index/leases';
import { HINT } from './index/operator-hints';
import type { Pattern } from './index/visible-control';
import { builtInProfile, isNamedFor, ownProfile, type Profile } from './profile';

/** `isSure` is true if the operator has written the kind's status, finalizers or dependents. */
export type Operator = { profile: Profile; isSure: boolean };

/** Cached until the set of controllers can change. Pod updates and Lease renewals never invalidate it. */
export const directoryOf = query(({ topology, cache }: TopologyDb) => {
  topology.read(OPERATORS);
  return cache.graph.untracked(() => new Directory(topology));
});

/** Who the controllers are, where each runs, and which custom kinds it operates. */
class Directory {
  readonly operators = new Map<KindKey, Operator[]>();
  readonly definitions = new Map<KindKey, ObjectId>();
  /** The controllers that were found by other evidence than `managedFields`. */
  readonly known: Record<'leases' | 'rbac' | 'pods', Profile[]>;
  private readonly profiles = new Map<string, Profile>();
  private readonly byWorkload = new Map<ObjectId, Profile>();
  private readonly plurals = new Map<KindKey, string>();
  private readonly leases: Lease[];

  constructor(private readonly topology: Topology) {
    const control = controlOf(topology);
    this.leases = control.leases();
    for (const { id, facts } of topology.list(CRD, null)) {
      if (facts.defines === undefined) continue;
      this.definitions.set(facts.defines.kind, id);
      this.plurals.set(facts.defines.kind, facts.defines.names[0] ?? '');
    }
    const patterns = control.cohorts([]).map(({ pattern }) => pattern);
    const kinds = unique([...this.definitions.keys(), ...patterns.flatMap(({ kind, owner }) => [kind, owner])])
      .filter(isCustomKind)
      .sort();
    this.findWriters(kinds, patterns);
    this.placeManagers(patterns);
    const pods = PROCESSES.map((name) => this.builtIn(name)).filter(({ workloads }) => workloads.length > 0);
    this.inferOthers(kinds.filter((kind) => !this.operators.has(kind)));
    this.known = { pods, leases: this.leaseHolders(), rbac: this.roleHolders() };
  }

  /** Undefined for a person's tool or an installer. */
  behind(
    claim: ManagedPart,
    { kind, owner }: Omit<Pattern, 'claims'>,
  ): { profile: Profile; inferred?: true } | undefined {
    if (controlOf(this.topology).isSource(claim.manager)) return undefined;
    const actor = actorOf(claim, kind, owner);
    return { profile: this.profileOf(actor), inferred: actor.inferred };
  }

  builtIn(name: string): Profile {
    return this.profileOf({ name, isBuiltIn: true });
  }

  /**
   * Operators report Events under a name for each reconciler, so the Event's kind is better evidence than its reporter.
   */
  reporting(reporter: string, kind: KindKey): Profile | undefined {
    const [name = reporter] = builtInNamed(reporter) === undefined ? reporter.split('_') : [reporter];
    if (controlOf(this.topology).isSource(name)) return undefined;
    const isOwnName = builtInNamed(name) !== undefined || this.profiles.has(usualName(name));
    return (isOwnName ? undefined : this.operators.get(kind)?.[0]?.profile) ?? this.named(name);
  }

  /** The programs that hold a Lease. A Lease left behind by an uninstalled program is skipped. */
  private leaseHolders(): Profile[] {
    return this.leases.flatMap((lease) => {
      const { name, labels } = lease.summary;
      const component = builtInNamed(labels['apiserver.kubernetes.io/identity'] ?? name);
      if (component !== undefined) return this.builtIn(component);
      const manager = lease.managers.find((each) => !isAnonymous(each) && !controlOf(this.topology).isSource(each));
      const workload = holderOf(this.topology, lease);
      if (workload !== undefined && this.byWorkload.has(workload)) return this.byWorkload.get(workload) ?? [];
      if (manager !== undefined) return this.named(manager);
      return workload === undefined
        ? []
        : this.running({ workloads: [workload], evidence: 'its pod holds the Lease' }, []);
    });
  }

  /**
   * The built-in controllers that have a role, and each workload that is the only user of a ServiceAccount that may
   * write a status.
   */
  private roleHolders(): Profile[] {
    const builtIn = this.topology
      .list(CLUSTER_ROLE_BINDING, null)
      .flatMap(({ name }) =>
        name.startsWith(CONTROLLER_ROLE) ? this.builtIn(name.slice(CONTROLLER_ROLE.length)) : [],
      );
    const evidence = 'its ServiceAccount may write a status';
    const others = holdersOf(this.topology, [HINT.reports]).filter(({ length }) => length === 1);
    return [...builtIn, ...others.map((workloads) => this.running({ workloads, evidence, isByRbac: true }, []))];
  }

  private named(name: string): Profile {
    const builtIn = builtInNamed(name);
    return builtIn === undefined ? this.profileOf({ name: usualName(name), isBuiltIn: false }) : this.builtIn(builtIn);
  }

  private findWriters(kinds: readonly KindKey[], patterns: readonly Pattern[]): void {
    const [byKind, byOwner] = [groupBy(patterns, ({ kind }) => kind), groupBy(patterns, ({ owner }) => owner)];
    const actors = (among: readonly Pattern[] = [], part: Part): Actor[] =>
      among
        .flatMap(({ kind, owner, claims }) =>
          claims
            .filter((claim) => claim.part === part && !controlOf(this.topology).isSource(claim.manager))
            .map((claim) => actorOf(claim, kind, owner)),
        )
        .filter(({ name, isBuiltIn }) => !isBuiltIn && (part === 'status' || !isGitOps(name)));
    const found = kinds.flatMap((kind) => {
      const own = byKind.get(kind);
      const tiers = [actors(own, 'status'), actors(byOwner.get(kind), 'spec'), actors(own, 'finalizers')];
      return (tiers.find(({ length }) => length > 0) ?? []).map((actor) => ({ kind, actor }));
    });
    // Named managers come first, so that a manager with a default name in the same workload is merged into them.
    const order = ([, [{ actor }]]: [string, [{ actor: Actor }, ...unknown[]]]): string =>
      `${Number(actor.group !== undefined)} ${keyOf(actor)}`;
    const groups = [...groupBy(found, ({ actor }) => keyOf(actor))].sort((a, b) => (order(a) < order(b) ? -1 : 1));
    for (const [, own] of groups) {
      const operated = unique(own.map(({ kind }) => kind));
      const profile = this.profileOf(own[0].actor, operated);
      for (const kind of operated) this.assign(kind, { profile, isSure: true });
    }
  }

  /** Assigns workloads to matching managers first, before weaker evidence can claim them. */
  private placeManagers(patterns: readonly Pattern[]): void {
    const writes = patterns.flatMap(({ kind, owner, claims }) =>
      claims
        .filter(({ manager }) => !controlOf(this.topology).isSource(manager))
        .map((claim) => ({ actor: actorOf(claim, kind, owner), kinds: claim.part === 'status' ? [kind] : [] })),
    );
    for (const [, own] of [...groupBy(writes, ({ actor }) => keyOf(actor))].sort(([a], [b]) => compareText(a, b))) {
      const [{ actor }] = own;
      this.profileOf(actor, isAnonymous(actor.name) ? [] : unique(own.flatMap(({ kinds }) => kinds)).sort());
    }
  }

  /** Infers the operators of kinds that nothing has written yet: from RBAC and names, or else from the API group. */
  private inferOthers(kinds: readonly KindKey[]): void {
    const sure = groupBy(this.operators, ([kind]) => splitKindKey(kind).group);
    for (const kind of kinds) {
      const siblings = sure.get(splitKindKey(kind).group) ?? [];
      const usual = unique(siblings.flatMap(([, operators]) => operators.map(({ profile }) => profile)));
      const place = usual.length === 1 ? undefined : findWorkloads(this.topology, undefined, [this.custom(kind)], []);
      const profile = place ? place.workloads.length > 0 && this.running(place, [kind]) : usual[0];
      if (profile) this.assign(kind, { profile, isSure: false });
    }
  }

  private assign(kind: KindKey, operator: Operator): void {
    const operators = getOrCreate(this.operators, kind, () => []);
    if (operators.some(({ profile }) => profile === operator.profile)) return;
    operators.push(operator);
    operator.profile.kinds.push(kind);
  }

  private profileOf(actor: Actor, kinds: readonly KindKey[] = []): Profile {
    const { topology, leases } = this;
    const key = keyOf(actor);
    return getOrCreate(this.profiles, key, () => {
      if (actor.isBuiltIn) return this.register(builtInProfile(topology, actor.name, leases));
      const name = isAnonymous(actor.name) ? undefined : actor.name;
      const written = leases.filter(
        (lease) =>
          lease.managers.some((manager) => usualName(manager) === actor.name) &&
          (name !== undefined || isNamedFor(lease, kinds)),
      );
      const custom = kinds.map((kind) => this.custom(kind));
      const place = findWorkloads(topology, name, custom, written);
      if (name === undefined && place.workloads.length > 0) return this.running(place, kinds);
      const title = actor.group === undefined ? actor.name : `${actor.name} (${actor.group})`;
      return this.register(ownProfile(topology, { key, name: title, ...place }, kinds, leases));
    });
  }

  /** A controller that is known only by its workload. */
  private running(place: ControllerWorkloads, kinds: readonly KindKey[]): Profile {
    const [key = ''] = place.workloads;
    return (
      this.byWorkload.get(key) ??
      this.register(ownProfile(this.topology, { key, name: parseId(key).name, ...place }, kinds, this.leases))
    );
  }

  private register(profile: Profile): Profile {
    for (const id of profile.workloads) if (!this.byWorkload.has(id)) this.byWorkload.set(id, profile);
    return profile;
  }

  private custom(kind: KindKey): CustomKind {
    const known = this.plurals.get(kind) ?? this.topology.resourceOf(kind)?.plural;
    return { kind, plural: known ?? pluralOf(splitKindKey(kind).kind.toLowerCase()) };
  }
}

function keyOf({ name, group }: Actor): string {
  return group === undefined ? name : `${name}@${group}`;
}
