import type { Field } from '@/lib/k8s/field';
import { countGap, specGap } from '@/lib/kinds/conditions';
import type { Evidence } from './evidence';

/** `readyReplicas`, `availableNodes`, `updatedMembers`; `numberReady`, `tasksReady`. */
const ADJECTIVE_FIRST = /^(ready|available|healthy|updated|upToDate)(?:Ready|Available)?([A-Z]\w*)$/;
const NOUN_FIRST = /^([a-z]\w*?)(Ready|Available|Healthy)$/;
const WANTED_PREFIXES = ['desired', 'expected', 'total'];
const SIZES = ['replicas', 'size', 'instances'];
const POOLS = /^(\w+)(?:Sets|Pools|Groups)$/;
const POOL_SIZES = [...SIZES, 'count'];

type Wanted = Pick<Field, 'path' | 'number'>;
type Count = { adjective: string; noun: string; observed: Field };

function countAt(holder: Field, key: string): Count[] {
  const observed = holder.get(key);
  if (observed.number === undefined) return [];
  const [, adjective, noun] = ADJECTIVE_FIRST.exec(key) ?? [];
  if (adjective && noun) return [{ adjective, noun, observed }];
  if (key === 'currentHealthy') {
    const noun = holder.keys.toSorted().find((each) => /^(desiredHealthy$|expected[A-Z])/.test(each));
    return noun === undefined ? [] : [{ adjective: 'healthy', noun, observed }];
  }
  const [, leading, trailing] = NOUN_FIRST.exec(key) ?? [];
  if (leading && trailing) return [{ adjective: trailing.toLowerCase(), noun: leading, observed }];
  return /^(ready|available)$/.test(key) ? [{ adjective: key, noun: '', observed }] : [];
}

/** The desired count: from the spec if it has a matching field, or else from the status. */
function wantedFor({ noun }: Count, holder: Field, spec: Field | undefined): Field | undefined {
  const [lower, upper] = [
    noun.replace(/^./, (first) => first.toLowerCase()),
    noun.replace(/^./, (first) => first.toUpperCase()),
  ];
  const candidates = [
    spec?.get(lower),
    ...WANTED_PREFIXES.map((prefix) => holder.get(prefix + upper)),
    /^number/.test(lower) ? holder.get('desiredNumberScheduled') : undefined,
    holder.get(lower),
    // `ready: 2` and `readyReplicas: 2` stand for the main count, whatever the kind calls that.
    ...(noun === '' || lower === 'replicas' ? SIZES.flatMap((key) => [spec?.get(key), holder.get(key)]) : []),
  ];
  return candidates.find((field) => field?.number !== undefined);
}

/** Counts in `holder` that fall short of what is wanted, or meet it. Only the status itself is compared with `spec`. */
export function fromCounts(holder: Field, spec?: Field): Evidence[] {
  return [
    ...fromPairs(holder, spec),
    ...fromOmittedZero(holder),
    ...holder.keys.flatMap((key) => fromTally(key, holder.get(key))),
  ];
}

/** A status omits zero counts, so a desired count without a ready count suggests that nothing is ready. */
function fromOmittedZero(holder: Field): Evidence[] {
  const wanted = holder.keys
    .filter((key) => /^(desired|expected)[A-Z]|^replicas$/.test(key))
    .map((key) => holder.get(key).number)
    .find(Boolean);
  if (!wanted || holder.keys.some((key) => /ready|available|healthy/i.test(key))) return [];
  return [
    {
      weight: 'milestone',
      health: { state: 'progressing', reason: `None of ${wanted} is reported ready`, openEnded: true },
    },
  ];
}

/** Counts that need no desired number: `unavailableReplicas: 2`, `ready: 1/3`, `starting: [a, b]`. */
function fromTally(key: string, field: Field): Evidence[] {
  const short = (reason: string, wanted: number, observed: number): Evidence[] => {
    const gaps = [specGap(wanted, field.path, observed)];
    return [{ weight: 'short', health: { state: 'progressing', reason, gaps } }];
  };
  if (/^(unavailable|unready|notReady)/.test(key) && field.number)
    return short(`${field.number} not ready`, 0, field.number);
  const members = field.items().length;
  if (members > 0 && /^(starting|pending|unready|notReady)/.test(key)) return short(`${members} not ready`, 0, members);
  const [, have, want] = /^(\d+)\/(\d+)$/.exec(/ready|available|replicas/i.test(key) ? (field.string ?? '') : '') ?? [];
  return Number(have) < Number(want)
    ? short(`${Number(have)} of ${Number(want)} ready`, Number(want), Number(have))
    : [];
}

/** A strategy borrowed from StatefulSets, under which old pods are meant to stay. */
export function updatesOnlySome(spec: Field): boolean {
  const strategy = spec.get('updateStrategy');
  const partitions = [strategy.get('partition'), strategy.get('rollingUpdate', 'partition')];
  return strategy.get('type').string === 'OnDelete' || partitions.some(({ intOrString }) => Boolean(intOrString));
}

/** A spec may split its members into pools, which the status counts together: `nodePools` against `availableNodes`. */
function pooled({ noun }: Count, spec: Field | undefined): Wanted | undefined {
  const member = noun.replace(/s$/, '').toLowerCase();
  const key = spec?.keys.find((each) => POOLS.exec(each)?.[1]?.toLowerCase() === member);
  if (spec === undefined || key === undefined) return undefined;
  const pools = spec.get(key);
  const sizes = pools
    .items()
    .map((pool) => POOL_SIZES.map((size) => pool.get(size).number).find((n) => n !== undefined));
  // A pool without a size may be autoscaled, so the sum is not known.
  if (sizes.length === 0 || !sizes.every((size) => size !== undefined)) return undefined;
  return { path: pools.path, number: sizes.reduce((sum, size) => sum + size, 0) };
}

function fromPairs(holder: Field, spec: Field | undefined): Evidence[] {
  return holder.keys
    .flatMap((key) => countAt(holder, key))
    .flatMap((count): Evidence[] => {
      const field = wantedFor(count, holder, spec) ?? pooled(count, spec);
      if (field?.number === undefined) return [];
      const [wanted, observed] = [field.number, count.observed.number ?? 0];
      const isUpdate = /^up/.test(count.adjective);
      if (isUpdate && spec && updatesOnlySome(spec)) return [];
      if (observed >= wanted) return isUpdate ? [] : [{ weight: 'hint', health: { state: 'converged' } }];
      const reason = `${observed} of ${wanted} ${isUpdate ? 'updated' : count.adjective}`;
      const gaps = countGap(field.path, wanted, count.observed);
      return [{ weight: 'short', health: { state: 'progressing', reason, gaps } }];
    });
}
