// One side of a comparison, as it is typed: `context=prod,namespace=shop,at=1h`.
import { baselineNameSchema, NAME_RULE } from '@/lib/analysis/drift/baselines/name';
import { durationOf } from '@/lib/k8s/duration';
import { CLUSTER_SCOPE, isNamespaceName } from '@/lib/k8s/identity';

const KEYS = ['context', 'from', 'namespace', 'baseline', 'at'] as const;
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
/** A hundred years. A longer duration could reach back past the earliest date. */
const LONGEST_REACH_MS = 3.2e12;

export type Side = Partial<Record<(typeof KEYS)[number], string>>;

/** Returns the side, or an error message. Empty text takes everything from the source flags. */
export function parseSide(text: string): Side | string {
  const side: Side = {};
  // A context's name or a path may hold a comma, so only a comma before `key=` separates.
  for (const part of text === '' ? [] : text.split(/,(?=[a-z]+=)/)) {
    const key = KEYS.find((each) => part.startsWith(`${each}=`));
    if (key === undefined) return `"${part}" is not one of context=, namespace=, from=, baseline= and at=.`;
    if (key in side) return `${key}= is given twice.`;
    side[key] = part.slice(key.length + 1);
    if (side[key] === '') return `${key}= needs a value.`;
  }
  // A `+` in a URL's time zone offset is decoded as a space.
  if (side.at !== undefined) side.at = side.at.replace(' ', '+');
  return faultOf(side) ?? side;
}

function faultOf({ context, from, namespace, baseline, at }: Side): string | undefined {
  if (context !== undefined && from !== undefined) return 'context= and from= cannot be used together.';
  if (baseline !== undefined && at !== undefined) return 'baseline= and at= cannot be used together.';
  if (namespace !== undefined && namespace !== CLUSTER_SCOPE && !isNamespaceName(namespace)) {
    return `"${namespace}" cannot be the name of a namespace.`;
  }
  if (baseline !== undefined && !baselineNameSchema.safeParse(baseline).success) {
    return `A baseline's name is ${NAME_RULE}.`;
  }
  const isTime = at === undefined || at === 'now' || momentOf({ at }, 0) !== undefined;
  return isTime ? undefined : 'at= takes a time such as 2026-01-31T12:00:00Z, a duration ago such as 2h, or now.';
}

export function formatSide(side: Side): string {
  return KEYS.flatMap((key) => (side[key] === undefined ? [] : `${key}=${side[key]}`)).join();
}

/** The time that `at=` names, in milliseconds. Undefined is the present. */
export function momentOf({ at = '' }: Side, now: number): number | undefined {
  const reach = durationOf(at);
  if (reach > 0 && reach < LONGEST_REACH_MS) return Math.floor(now - reach);
  const time = RFC_3339.test(at) ? Date.parse(at) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

/**
 * A side without a namespace takes the default, or else the other side's. A namespace cannot be compared with a
 * cluster.
 */
export function withNamespaces(left: Side, right: Side, usual?: string): [Side, Side] {
  return [
    { ...left, namespace: left.namespace ?? usual ?? right.namespace },
    { ...right, namespace: right.namespace ?? usual ?? left.namespace },
  ];
}

export function isSameSide(left: Side, right: Side): boolean {
  const textOf = (side: Side): string => formatSide({ ...side, at: side.at === 'now' ? undefined : side.at });
  return textOf(left) === textOf(right);
}
