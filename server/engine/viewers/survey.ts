// Chooses which access reviews to send, so that their number grows with a viewer's permissions and not with the
// cluster.
import { groupBy } from '@/lib/k8s/collections';
import { apiGroupOf, type KindKey } from '@/lib/k8s/identity';
import { CLAIM, CONFIG_MAP, EVENT, POD, SECRET, SERVICE, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { NODE_METRICS, POD_LOG, POD_METRICS } from '@/lib/k8s/scope';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import type { Allows } from './answers';
import { ASKED_BY_NAME, includes, wildcardOf, type Granted, type Grants } from './grants';
import type { Question } from './reviews';

/**
 * With up to this many namespaces, every kind is checked in each. With more, only kinds that have or had objects there.
 */
const FEW_NAMESPACES = 10;
/** An API group with fewer kinds than this is checked kind by kind, without trying a wildcard first. */
const WORTH_A_WILDCARD = 3;
/**
 * Checked even in namespaces that have none, since a reference can be reported as missing only if the kind is visible.
 */
const OFTEN_NAMED = [POD, SERVICE, CONFIG_MAP, SECRET, CLAIM, SERVICE_ACCOUNT, EVENT, POD_LOG, POD_METRICS];

export type Resource = { plural: string; namespaced: boolean };

/** Always checked, even if discovery has not reported them. */
const FIXED: [KindKey, Resource][] = [
  [SECRET, { plural: 'secrets', namespaced: true }],
  [POD_LOG, { plural: 'pods', namespaced: true }],
  [POD_METRICS, { plural: 'pods', namespaced: true }],
  [NODE_METRICS, { plural: 'nodes', namespaced: false }],
];

/** The kinds and namespaces to check. Being listed here grants nothing. */
export type Ground = {
  kinds: ReadonlyMap<KindKey, Resource>;
  /** Each namespace, with the kinds that have or had objects in it. */
  namespaces: ReadonlyMap<string, ReadonlySet<KindKey>>;
  /** The namespaces where a RoleBinding names the viewer. */
  bound: ReadonlySet<string>;
  /** The namespaces whose RoleBindings Driftmap cannot see. */
  blind: ReadonlySet<string>;
};

export async function survey(ground: Ground, allows: Allows): Promise<Grants> {
  const resources = new Map([...FIXED, ...ground.kinds]);
  const may = (kind: string, namespace?: string): Promise<boolean> => allows(questionOf(kind, resources, namespace));
  const everywhere = await grantsAmong([...resources.keys()], may);
  const clusterScoped = new Set([...resources].flatMap(([kind, { namespaced }]) => (namespaced ? [] : [kind])));
  const rest = [...resources.keys()].filter((kind) => !clusterScoped.has(kind) && !includes(everywhere, kind));
  const within = new Map<string, Granted>();
  const probe = [POD, SECRET].find((kind) => rest.includes(kind)) ?? rest[0];
  if (probe === undefined) return { everywhere, within, clusterScoped };

  const look = async (names: readonly string[]): Promise<void> => {
    const isFew = within.size + names.length <= FEW_NAMESPACES;
    await Promise.all(
      names.map(async (name) => {
        const held = ground.namespaces.get(name);
        const kinds = isFew ? rest : rest.filter((kind) => OFTEN_NAMED.includes(kind) || held?.has(kind));
        const granted = await grantsAmong(kinds, (kind) => may(kind, name), everywhere);
        if (granted.size > 0) within.set(name, granted);
      }),
    );
  };
  const isLikely = (name: string): boolean =>
    ground.bound.has(name) || (ground.blind.has(name) && ground.blind.size <= FEW_NAMESPACES);
  const names = groupBy(ground.namespaces.keys(), isLikely);
  await look(names.get(true) ?? []);
  // Another authorizer may grant access where no RoleBinding does. One review for each namespace detects that.
  await look(await allowedOf(names.get(false) ?? [], (name) => may(probe, name)));
  return { everywhere, within, clusterScoped };
}

/** Checks `*` first, then group wildcards, then single kinds. Skips `*` if `known` already has it. */
async function grantsAmong(
  kinds: readonly KindKey[],
  may: (kind: string) => Promise<boolean>,
  known: Granted = new Set(),
): Promise<Granted> {
  const granted = new Set<string>();
  const ask = async (asked: readonly string[]): Promise<void> => {
    for (const kind of await allowedOf(asked, may)) granted.add(kind);
  };
  const open = (): KindKey[] => kinds.filter((kind) => !includes(granted, kind));
  if (!known.has(EVERY_KIND)) await ask([EVERY_KIND]);
  const groups = groupBy(
    open().filter((kind) => !ASKED_BY_NAME.includes(kind)),
    wildcardOf,
  );
  await ask([...groups].flatMap(([wildcard, members]) => (members.length >= WORTH_A_WILDCARD ? [wildcard] : [])));
  await ask(open());
  return granted;
}

async function allowedOf(values: readonly string[], may: (value: string) => Promise<boolean>): Promise<string[]> {
  const answers = await Promise.all(values.map((value) => may(value)));
  return values.filter((_, index) => answers[index]);
}

function questionOf(kind: string, resources: ReadonlyMap<KindKey, Resource>, namespace?: string): Question {
  if (kind === POD_LOG) return { verb: 'get', group: '', resource: 'pods', subresource: 'log', namespace };
  return {
    verb: 'list',
    group: kind === EVERY_KIND ? '*' : apiGroupOf(kind),
    resource: resources.get(kind)?.plural ?? '*',
    namespace,
  };
}
