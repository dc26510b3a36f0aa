// Resolves the name that a person or an assistant types to an object's id.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { isIn, isObjectId, parseId, splitKindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import { kindAliases } from '@/lib/store/kind-names';

const MOST_CANDIDATES = 10;
const LEAST_LIKENESS = 0.4;
const NAMESPACE_FLAG = /(?:^| )(?:-n|--namespace)(?:=| +)(\S+)/;
/** As in deployment.v1.apps, which is how restore and undo commands spell a kind. */
const VERSION = /^([^.]+)\.v\d+(?:(?:alpha|beta)\d+)?(?:\.$|(?=\.))/;

/** `absent` lists ids that can match although they do not exist, such as deleted objects. An existing object wins. */
type Options = { namespace?: string; absent?: readonly ObjectId[] };
type Reading = { word: string; name: string; namespace?: string };

/**
 * Finds the one object that `deploy/web` names. `deploy/web -n shop`, `shop/deploy/web`, `Deployment shop/web` and a
 * whole id work too, since Driftmap prints objects in those forms. Otherwise returns the error, with suggestions.
 */
export function findObject(db: ClusterView, typed: string, options: Options = {}): ObjectId | Problem {
  const { topology } = db;
  const { absent = [] } = options;
  if (topology.get(typed) ?? (absent.includes(typed) || (isObjectId(typed) && db.implied(typed)))) return typed;
  const namespace = NAMESPACE_FLAG.exec(typed)?.[1] ?? options.namespace;
  const text = typed.replace(NAMESPACE_FLAG, '').trim();
  const others = unique([...db.impliedIds(), ...absent]);
  const named = (wanted: string): ObjectId[] =>
    topology.everythingIn(null).flatMap(({ id, name }) => (name === wanted ? id : []));
  const allKinds = unique([
    ...db.totals.byKind.keys(),
    ...topology.coverage().map(({ kind }) => kind),
    ...KNOWN_KINDS.map(({ key }) => key),
    ...others.map((id) => parseId(id).kindKey),
  ]).sort();

  const readings = readingsOf(text).flatMap((reading) => {
    const word = reading.word.toLowerCase();
    const words = [word, word.replace(VERSION, '$1')];
    const kinds = allKinds.filter((kind) => words.some((each) => kindAliases(db, kind).has(each)));
    const present = kinds.flatMap((kind) => topology.list(kind, null).map(({ id }) => id));
    const rest = others.filter((id) => kinds.includes(parseId(id).kindKey));
    return kinds[0] === undefined ? [] : { namespace, ...reading, kind: splitKindKey(kinds[0]).kind, present, rest };
  });
  for (const { name, namespace: place, present, rest } of readings) {
    const isMeant = (id: ObjectId): boolean =>
      id.endsWith(name) && parseId(id).name === name && (isIn(id, place) || parseId(id).namespace === null);
    const matches = present.some(isMeant) ? present.filter(isMeant) : rest.filter(isMeant);
    if (matches.length > 1) {
      return { message: `${text} names ${matches.length} objects.`, fix: offer('Choose one:', matches) };
    }
    if (matches[0] !== undefined) return matches[0];
  }

  const [reading] = readings;
  if (reading === undefined) {
    const [first] = readingsOf(text);
    const message = first
      ? `This source has no kind called "${first.word}".`
      : `"${text}" is not KIND/NAME, such as deploy/web.`;
    const name = text.split(/[/ ]/).at(-1) ?? '';
    const same = named(name);
    const tops = (): ObjectId[] => topology.everythingIn(null).flatMap(({ id, owners }) => (owners.length ? [] : id));
    return { message, fix: offer('Did you mean:', same.length > 0 ? same : mostAlike(name, tops())) };
  }
  const { kind, name, namespace: place, present, rest } = reading;
  const ofKind = unique([...present, ...rest.filter((id) => db.implied(id))]).sort(
    (a, b) => Number(isIn(b, place)) - Number(isIn(a, place)),
  );
  const alike = unique([...mostAlike(name, ofKind), ...named(name)]);
  return {
    message: `No ${kind} called "${name}" can be seen${place === undefined ? '' : ` in ${place}`}.`,
    fix: alike.length > 0 ? offer('Did you mean:', alike) : offer('There are:', ofKind),
  };
}

/** A name may itself hold slashes, so three parts can be read in several ways. */
function readingsOf(text: string): Reading[] {
  const [, first, rest] = /^([^/ ]+)[/ ](.+)$/s.exec(text) ?? [];
  if (first === undefined || rest === undefined) return [];
  const [, second, name] = /^([^/]+)\/(.+)$/s.exec(rest) ?? [];
  const plain = { word: first, name: rest };
  if (second === undefined || name === undefined) return [plain];
  const { kind, group, namespace, name: last } = parseId(text);
  return [
    ...(isObjectId(text) ? [{ word: `${kind}.${group}`, name: last, ...(namespace && { namespace }) }] : []),
    { word: first, namespace: second, name },
    { word: second, namespace: first, name },
    plain,
  ];
}

/**
 * Sorts by similarity: the pairs of adjacent letters that the names share, in either order. A substring also counts as
 * similar.
 */
function mostAlike(wanted: string, ids: readonly ObjectId[]): ObjectId[] {
  const pairsOf = (name: string): Set<string> =>
    new Set(
      Array.from({ length: name.length + 1 }, (_, index) =>
        ` ${name} `
          .slice(index, index + 2)
          .split('')
          .sort()
          .join(''),
      ),
    );
  const own = pairsOf(wanted.toLowerCase());
  const likeness = (name: string): number => {
    const pairs = [...pairsOf(name)];
    const shared = (2 * pairs.filter((pair) => own.has(pair)).length) / (pairs.length + own.size);
    return name.includes(wanted) || wanted.includes(name) ? Math.max(shared, LEAST_LIKENESS) : shared;
  };
  return ids
    .map((id) => ({ id, score: likeness(parseId(id).name) }))
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .map(({ id }) => id);
}

/** Lists each candidate as the arguments that would select it. */
function offer(heading: string, ids: readonly ObjectId[]): string | undefined {
  if (ids.length === 0) return undefined;
  const candidates = ids.map(parseId);
  const lines = candidates.slice(0, MOST_CANDIDATES).map(({ kind, group, name, namespace }) => {
    const isShared = candidates.some((other) => other.kind === kind && other.group !== group);
    return `${kind.toLowerCase()}${isShared ? `.${group}` : ''}/${name}${namespace === null ? '' : ` -n ${namespace}`}`;
  });
  const rest = candidates.length - lines.length;
  return [heading, ...lines, ...(rest > 0 ? [`and ${rest} more`] : [])].join('\n    ');
}
