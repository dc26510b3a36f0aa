import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { splitKindKey } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import type { Summary } from '@/lib/kinds/definition';
import { kindAliases } from '@/lib/store/kind-names';

const MOST_CANDIDATES = 10;

/** The one object that `deploy/web`, or a whole id, names. Otherwise what is wrong, and what may have been meant. */
export function findSubject(db: ClusterView, text: string): Summary | Problem {
  const { topology } = db;
  const byId = topology.get(text);
  if (byId) return byId;
  const [, word, name] = /^([^/]+)\/(.+)$/s.exec(text) ?? [];
  const named = (wanted: string): Summary[] => topology.everythingIn(null).filter((summary) => summary.name === wanted);
  if (word === undefined || name === undefined) {
    return { message: `"${text}" is not KIND/NAME, such as deploy/web.`, fix: offer('Did you mean:', named(text)) };
  }

  const present = [...db.totals.byKind.keys()];
  const known = KNOWN_KINDS.map(({ key }) => key);
  const kinds = unique([...present, ...topology.coverage().map(({ kind }) => kind), ...known])
    .filter((kind) => kindAliases(db, kind).has(word.toLowerCase()))
    .sort();
  const [firstKind] = kinds;
  if (firstKind === undefined) {
    return { message: `This source has no kind called "${word}".`, fix: offer('Did you mean:', named(name)) };
  }
  const ofKind = kinds.flatMap((kind) => topology.list(kind, null));
  const [match, ...others] = ofKind.filter((summary) => summary.name === name);
  if (match && others.length === 0) return match;
  if (match)
    return { message: `${text} names ${others.length + 1} objects.`, fix: offer('Choose one:', [match, ...others]) };

  const { kind } = splitKindKey(firstKind);
  const alike = [...ofKind.filter((other) => other.name.includes(name) || name.includes(other.name)), ...named(name)];
  return {
    message: `No ${kind} called "${name}" can be seen.`,
    fix: alike.length > 0 ? offer('Did you mean:', alike) : offer('There are:', ofKind),
  };
}

/** Each candidate as the arguments that would choose it. */
function offer(heading: string, candidates: readonly Summary[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const lines = candidates.slice(0, MOST_CANDIDATES).map(({ kind, group, name, namespace }) => {
    const isShared = candidates.some((other) => other.kind === kind && other.group !== group);
    return `${kind.toLowerCase()}${isShared ? `.${group}` : ''}/${name}${namespace === null ? '' : ` -n ${namespace}`}`;
  });
  const rest = candidates.length - lines.length;
  return [heading, ...lines, ...(rest > 0 ? [`and ${rest} more`] : [])].join('\n    ');
}
