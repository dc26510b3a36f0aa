import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import type { Finding, Node } from '@/lib/k8s/wire';
import { controlsFor, type Control } from './controls';
import { postureRules, postureCaveats, postureFindings, type PostureOptions } from './posture';

const MOST_OBJECTS = 100;
const MOST_RELATED = 3;

export type PostureEntry = {
  node: Node;
  findings: Pick<Finding, 'id' | 'message' | 'field' | 'live' | 'accepted'>[];
  /** The first few related objects, starting with those that match the filter. */
  related: Node[];
  relatedTotal: number;
};

export type PostureGroup = {
  rule: string;
  title: string;
  summary: string;
  help: string;
  controls: Control[];
  /** The number of objects with a finding. `entries` holds the first of them. */
  total: number;
  entries: PostureEntry[];
};

/** There is a group for every rule, also for one that found nothing. */
export type PostureView = { groups: PostureGroup[]; caveats: string[] };

/** Every word of `q` must be in a finding's message or in the id of one of its objects, which is how a pod is found. */
export function postureView(
  db: ClusterView,
  namespaces: readonly string[],
  options: PostureOptions & { q?: string },
): PostureView {
  const words = (options.q ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text: string, word: string): boolean => text.toLowerCase().includes(word);
  const matching = postureFindings(db, namespaces, options).filter(({ message, object, related = [] }) =>
    words.every((word) => [message, object, ...related].some((text) => has(text, word))),
  );
  const byRule = groupBy(matching, ({ rule }) => rule);

  const entryOf = ([id, findings]: [string, Finding[]]): PostureEntry => {
    const related = unique(findings.flatMap((finding) => finding.related ?? []));
    const sought = related.filter((each) => words.some((word) => has(each, word)));
    return {
      node: db.node(id),
      findings: findings.map(({ id, message, field, live, accepted }) => ({ id, message, field, live, accepted })),
      related: unique([...sought, ...related])
        .slice(0, MOST_RELATED)
        .map((each) => db.node(each)),
      relatedTotal: related.length,
    };
  };
  const groups = postureRules(db).map(({ id: rule, title, summary, help }): PostureGroup => {
    const objects = [...groupBy(byRule.get(rule) ?? [], ({ object }) => object)];
    const entries = objects.slice(0, MOST_OBJECTS).map(entryOf);
    return { rule, title, summary, help, controls: controlsFor(rule), total: objects.length, entries };
  });
  return { groups, caveats: postureCaveats(db, namespaces, options) };
}
