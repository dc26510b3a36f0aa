import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import type { Rule } from '@/lib/k8s/rbac-rule';
import { compareText } from '@/lib/k8s/text';

/** `group` is an API group in words, or "URLs". */
export type RuleLine = { verbs: string; groups: { group: string; targets: string[] }[] };

type Target = { group: string; label: string };

const VERB_ORDER = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];
const CORE = 'core';

/** Merges rules for display: each resource or URL appears once, grouped with others that have the same verbs. */
export function ruleLines(rules: readonly Rule[]): RuleLine[] {
  const merged = new Map<string, Target & { verbs: Set<string> }>();
  for (const rule of rules) {
    for (const target of targetsOf(rule)) {
      const { verbs } = getOrCreate(merged, JSON.stringify(target), () => ({ ...target, verbs: new Set<string>() }));
      for (const verb of rule.verbs) verbs.add(verb);
    }
  }
  return [...groupBy(merged.values(), ({ verbs }) => formatVerbs(verbs))].map(([verbs, targets]) => ({
    verbs,
    groups: [...groupBy(targets, ({ group }) => group)]
      .sort(([a], [b]) => Number(b === CORE) - Number(a === CORE) || compareText(a, b))
      .map(([group, members]) => ({ group, targets: members.map(({ label }) => label).sort() })),
  }));
}

function targetsOf({ apiGroups, resources, resourceNames, nonResourceURLs }: Rule): Target[] {
  const names = resourceNames.length > 0 ? ` named ${resourceNames.join(' or ')}` : '';
  const groups = apiGroups.map((group) => (group === '*' ? 'any group' : group || CORE));
  const labels = resources.map((resource) => (resource === '*' ? 'every resource' : resource) + names);
  return [
    ...groups.flatMap((group) => labels.map((label) => ({ group, label }))),
    ...nonResourceURLs.map((url) => ({ group: 'URLs', label: url === '*' ? 'all' : url })),
  ];
}

function formatVerbs(verbs: ReadonlySet<string>): string {
  if (verbs.has('*')) return 'any verb';
  const others = [...verbs].filter((verb) => !VERB_ORDER.includes(verb)).sort();
  return [...VERB_ORDER.filter((verb) => verbs.has(verb)), ...others].join(', ');
}
