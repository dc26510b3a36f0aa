// What the words of a search mean.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { getOrCreate } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import { STATES, type State } from '@/lib/k8s/vocabulary';
import { kindAliases } from '@/lib/store/kind-names';
import { END, EQUALS, START, type TextFacet } from './search-text';

type Facet = TextFacet | 'kind' | 'namespace' | 'state';
type Term = { text: string; facets: readonly Facet[] };

/** One way for a word to match. Of those that do, the first with the highest score counts. */
export type Probe = { score: number } & (
  | { facet: TextFacet; needles: string[]; /** What all the word's needles for the facet have in them. */ core: string }
  | { facet: 'place'; isAt: (kind: KindKey, namespace: string) => boolean }
  | { facet: 'state'; state: State }
);

const ALL_FACETS: readonly Facet[] = ['name', 'kind', 'namespace', 'state', 'ip', 'host', 'image', 'label'];
const PREFIXES = new Map<string, Facet>([...ALL_FACETS.map((facet) => [facet, facet] as const), ['ns', 'namespace']]);

/**
 * Compiles search text, in which every word must match: a name, kind, namespace, state, IP, host, image or label.
 * A prefix such as `image:` keeps a word to one of them, and `deploy/web` and `shop/web` read as in kubectl.
 */
export function compileSearch(db: ClusterView, text: string): Probe[][] {
  const aliases = new Map<KindKey, Set<string>>();
  const aliasesOf = (kind: KindKey): Set<string> => getOrCreate(aliases, kind, () => kindAliases(db, kind));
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
      case 'host':
        return wholeOrPart(facet, 25);
      case 'image':
        return wholeOrPart(facet, 15);
      case 'label':
        return [{ facet, ...labelNeedles(word), score: 10 }];
    }
  };
  return text
    .toLowerCase()
    .split(/\s+/)
    .flatMap((word) => termsOf(word, facetOf))
    .filter((term) => term.text !== '')
    .map((term) => term.facets.flatMap((facet) => probesOf(facet, term.text)).sort((a, b) => b.score - a.score));
}

/** `facetOf` tells what the word before a slash is: a kind, a namespace, or neither, as in an image or a label. */
function termsOf(word: string, facetOf: (word: string) => Facet | undefined): Term[] {
  const host = /^https?:\/\/([^/:?#]+)/.exec(word)?.[1];
  if (host !== undefined) return [{ text: host, facets: ['host', 'ip'] }];
  const [, head = '', separator, rest = ''] = /^([^:/]+)([:/])(.*)$/.exec(word) ?? [];
  const prefix = separator === ':' ? PREFIXES.get(head) : undefined;
  if (prefix) return [{ text: prefix === 'state' ? completeState(rest) : rest, facets: [prefix] }];
  if (word.includes('=')) return [{ text: word, facets: ['label'] }];
  const qualifier = separator === '/' ? facetOf(head) : undefined;
  if (qualifier === undefined) return [{ text: word, facets: ALL_FACETS }];
  return [
    { text: head, facets: [qualifier] },
    { text: rest, facets: ['name'] },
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
  const core = key + EQUALS + value + END;
  return { core, needles: [START + core, `/${core}`] };
}
