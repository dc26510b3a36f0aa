// What the words of a search mean.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, objectId, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { parseSelector } from '@/lib/k8s/selector';
import { STATES, type State } from '@/lib/k8s/vocabulary';
import { servicesNamedBy } from '@/lib/kinds/workloads/template/calls';
import { kindAliases } from '@/lib/store/kind-names';
import { END, EQUALS, START, type TextFacet } from './search-text';

type Facet = TextFacet | 'kind' | 'namespace' | 'state' | 'node';
/** One of `texts` must match, in one of `facets`. */
type Term = { texts: readonly string[]; facets: readonly Facet[]; isNegated?: boolean };

/** An object must match one of the probes, or none of them if it is negated. */
export type Condition = { probes: Probe[]; isNegated: boolean };

/** One way for a word to match. Among the probes that match, the first with the highest score counts. */
export type Probe = { score: number } & (
  | { facet: TextFacet; needles: string[]; /** What all the word's needles for the facet have in them. */ core: string }
  | { facet: 'place'; isAt: (kind: KindKey, namespace: string) => boolean }
  | { facet: 'state'; state: State }
  | { facet: 'objects'; ids: ReadonlySet<ObjectId>; /** Their kinds. */ kinds: ReadonlySet<KindKey>; by: string }
);

const ALL_FACETS: readonly Facet[] = ['name', 'kind', 'namespace', 'state', 'ip', 'host', 'image', 'label', 'node'];
const ANY_VALUE = '*';
const PREFIXES = new Map<string, Facet>([...ALL_FACETS.map((facet) => [facet, facet] as const), ['ns', 'namespace']]);
/** White space inside a label selector does not end a word. */
const WORD = /(?:\s+(?:in|notin)\s*\([^)]*\)|,\s+|\S)+/g;
/** Shell syntax that gets pasted along with a selector from a kubectl command. */
const SHELL_SYNTAX = /['"]|(?<!\S)(?:-l\s|--selector[=\s])/g;

/**
 * Compiles search text, in which every word must match: a name, kind, namespace, state, IP, host, image, label or Node.
 * A prefix such as `image:` keeps a word to one of them, and `deploy/web` and `shop/web` read as in kubectl.
 */
export function compileSearch(db: ClusterView, text: string): Condition[] {
  const aliasesOf = (kind: KindKey): ReadonlySet<string> => kindAliases(db, kind);
  const facetOf = (word: string): Facet | undefined => {
    if ([...db.totals.byKind.keys()].some((kind) => aliasesOf(kind).has(word))) return 'kind';
    return db.counts.has(word) ? 'namespace' : undefined;
  };
  const probesOf = (facet: Facet, word: string): Probe[] => {
    const wholeOrPart = (among: TextFacet, score: number): Probe[] => [
      { facet: among, needles: [START + word + END], core: word, score: score + 20 },
      { facet: among, needles: [word], core: word, score },
    ];
    switch (facet) {
      case 'name':
        return [
          { facet, needles: [START + word + END], core: word, score: 100 },
          { facet, needles: [START + word], core: word, score: 60 },
          { facet, needles: [word], core: word, score: 40 },
        ];
      case 'kind':
        return [{ facet: 'place', isAt: (kind) => aliasesOf(kind).has(word), score: 70 }];
      case 'namespace':
        return [{ facet: 'place', isAt: (_, namespace) => namespace === word && word !== CLUSTER_SCOPE, score: 30 }];
      case 'state':
        return STATES.filter((state) => state === word).map((state) => ({ facet, state, score: 50 }));
      case 'ip':
        return /^[\da-f.:/]+$/.test(word) ? wholeOrPart(facet, 45) : [];
      case 'host': {
        const ids = servicesNamedBy(word.replace(/:\d+$/, ''), null).filter((id) => db.topology.get(id));
        return [...objects(ids, `DNS name ${word}`, 110), ...wholeOrPart(facet, 25)];
      }
      case 'node': {
        const placed = db.topology.incoming(objectId(NODE, null, word), (type) => type === 'runs-on');
        return objects(
          placed.map(({ from }) => from),
          `Node ${word}`,
          8,
        );
      }
      case 'image':
        return wholeOrPart(facet, 15);
      case 'label':
        return [{ facet, ...labelNeedles(word), score: 10 }];
    }
  };
  return (text.toLowerCase().replace(SHELL_SYNTAX, ' ').match(WORD) ?? [])
    .flatMap((word) => selectorTerms(word) ?? word.split(/\s+/).flatMap((part) => termsOf(part, facetOf)))
    .filter(({ texts }) => texts.some(Boolean))
    .map(({ texts, facets, isNegated = false }) => ({
      probes: facets
        .flatMap((facet) => texts.flatMap((each) => probesOf(facet, each)))
        .sort((a, b) => b.score - a.score),
      isNegated,
    }));
}

function objects(ids: ObjectId[], by: string, score: number): Probe[] {
  return ids.length > 0
    ? [{ facet: 'objects', ids: new Set(ids), kinds: new Set(ids.map((id) => parseId(id).kindKey)), by, score }]
    : [];
}

/** A label selector as kubectl takes it, such as `a=b,c!=d`. Undefined for any other word. */
function selectorTerms(word: string): Term[] | undefined {
  const selector = /[=!(]/.test(word) ? parseSelector(word.replace(/^label:/, '')) : undefined;
  return selector?.map(({ key, operator, values }) => ({
    texts: values.length > 0 ? values.map((value) => `${key}=${value}`) : [`${key}=${ANY_VALUE}`],
    facets: ['label'],
    isNegated: operator === 'NotIn' || operator === 'DoesNotExist',
  }));
}

/** `facetOf` tells what the word before a slash is: a kind, a namespace, or neither, as in an image or a label. */
function termsOf(word: string, facetOf: (word: string) => Facet | undefined): Term[] {
  const host = /^https?:\/\/([^/:?#]+)/.exec(word)?.[1];
  if (host !== undefined) return [{ texts: [host], facets: ['host', 'ip'] }];
  const [, head = '', separator, rest = ''] = /^([^:/]+)([:/])(.*)$/.exec(word) ?? [];
  const prefix = separator === ':' ? PREFIXES.get(head) : undefined;
  if (prefix) return [{ texts: [prefix === 'state' ? completeState(rest) : rest], facets: [prefix] }];
  if (word.includes('=')) return [{ texts: [word], facets: ['label'] }];
  const qualifier = separator === '/' ? facetOf(head) : undefined;
  if (qualifier === undefined) return [{ texts: [word], facets: ALL_FACETS }];
  return [
    { texts: [head], facets: [qualifier] },
    { texts: [rest], facets: ['name'] },
  ];
}

/** So that `state:deg` already finds something while it is being typed. */
function completeState(start: string): string {
  return (start !== '' && STATES.find((state) => state.startsWith(start))) || start;
}

/** `app=web` must be the whole pair, though a key's prefix may be left off; a bare word is a key or a value. */
function labelNeedles(word: string): { needles: string[]; core: string } {
  const [key = '', value] = word.split(/==?/);
  if (value === undefined)
    return { core: word, needles: [START + word + EQUALS, `/${word}${EQUALS}`, EQUALS + word + END] };
  const core = key + EQUALS + (value === ANY_VALUE ? '' : value + END);
  return { core, needles: [START + core, `/${core}`] };
}
