import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Problem } from '@/lib/k8s/source-event';
import { namespacesFor } from './api-resource';
import { incompleteness, OTHER_AUTHORIZERS } from './caveats';
import { everyRule, resolveResource } from './resolve-resource';
import { whoCan, type Answer, type Question } from './who-can';

/** A question as a person types it. `resource` is RESOURCE[.GROUP][/SUB], or a URL's path. */
export type Typed = {
  verb: string;
  resource: string;
  name?: string;
  namespaces: readonly string[];
  clusterWide?: boolean;
};

export type WhoCanReport = Answer & {
  /** The question after its resource has been resolved. */
  question: Question;
  /** Doubts about the question, and why the answer may be incomplete. */
  warnings: string[];
  note: string;
};

const VERBS =
  '* get list watch create update patch delete deletecollection bind escalate impersonate approve sign attest use'.split(
    ' ',
  );
const URL_VERBS = '* get head post put patch delete options'.split(' ');
const SUBRESOURCES =
  'status scale log exec attach portforward proxy eviction binding ephemeralcontainers resize token approval finalize finalizers'.split(
    ' ',
  );

export function askWhoCan(db: ClusterView, typed: Typed): WhoCanReport | Problem {
  const understood = understand(db, { ...typed, verb: typed.verb.toLowerCase() });
  if ('message' in understood) return understood;
  const { question, doubts } = understood;
  const answer = whoCan(db, question);
  const warnings = [...doubts, incompleteness(answer.unseen)].filter((warning) => warning !== undefined);
  return { ...answer, question, warnings, note: OTHER_AUTHORIZERS };
}

function understand(db: ClusterView, typed: Typed): { question: Question; doubts: (string | undefined)[] } | Problem {
  const { verb, name } = typed;
  if (!/^\S+$/.test(verb) || verb.includes(','))
    return { message: `"${verb}" is not one verb, such as get or delete.` };
  if (name === '') return { message: 'The name is empty.', fix: 'Leave it out to ask about every object.' };
  const doubtVerb = (usual: readonly string[]): string | undefined =>
    usual.includes(verb) || everyRule(db).some((rule) => rule.verbs.includes(verb))
      ? undefined
      : `No role names the verb "${verb}", so only a wildcard grants it. The usual ones are ${usual.slice(1, 9).join(', ')}.`;

  if (typed.resource.startsWith('/')) {
    if (name !== undefined) return { message: `${typed.resource} is a URL, which has no objects to name.` };
    return { question: { verb, path: typed.resource, namespaces: [] }, doubts: [doubtVerb(URL_VERBS)] };
  }
  const [, head, subresource] = /^([^\s/,.][^\s/,]*)(?:\/(\S+))?$/.exec(typed.resource) ?? [];
  if (head === undefined) {
    return { message: `"${typed.resource}" is not RESOURCE[.GROUP][/SUB], such as pods/log or deployments.apps.` };
  }
  const resolved = resolveResource(db, head);
  if ('message' in resolved) return resolved;

  const { group, resource, warning } = resolved;
  const wanted = typed.clusterWide ? [] : typed.namespaces.length > 0 ? typed.namespaces : ('any' as const);
  const namespaces = namespacesFor(resolved, typed, wanted);
  return {
    question: { verb, group, resource, subresource, name, namespaces },
    doubts: [doubtVerb(VERBS), warning, subresource && doubtSubresource(db, subresource)],
  };
}

/** `kubectl auth can-i` reads `pods/web` as a name, so warn users who type that where a subresource is expected. */
function doubtSubresource(db: ClusterView, subresource: string): string | undefined {
  const isNamed = everyRule(db).some((rule) => rule.resources.some((each) => each.endsWith(`/${subresource}`)));
  if (isNamed || SUBRESOURCES.includes(subresource)) return undefined;
  return `"${subresource}" is taken as a subresource, which no role names. To ask about one object, give its name apart (--name).`;
}
