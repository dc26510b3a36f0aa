import { groupBy } from '@/lib/k8s/collections';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { CATEGORIES, CATEGORY_TITLES } from '@/lib/k8s/vocabulary';
import { customKind } from '@/lib/kinds/custom-kind';
import type { KindDefinition, Relationship } from '@/lib/kinds/definition';
import { podSpecRelationships } from '@/lib/kinds/workloads/template/relationships';

const INTRODUCTION = `# Relationships

<!-- Made from lib/kinds by \`npm run docs\`. To change the text, edit scripts/docs/relationships-page.ts. -->

Every edge runs from the object that holds the declaration to the object that it names or selects, and carries the
declaring field. Only \`owns\` runs the other way, from owner to dependent. It comes from \`metadata.ownerReferences\`, for
every kind, and links by uid.

- A name resolves in the referrer's namespace unless the reference gives another.
- A selector ends at pods. Like its EndpointSlices, a Service leaves out the pods that have finished. Unlike them, it
  keeps a pod that has no address yet, which may be why it is down; the inspector tells them apart.
- A required object or key that is provably absent makes a \`missing-reference\` finding. An optional reference makes
  none, and neither does a target that is only unseen.
- An inferred edge is a guess. It is labelled as one and never makes a finding.`;

const CUSTOM_RESOURCES = `## Custom resources

A kind that is not listed above takes its category from the words in its API group (\`networking\`, \`storage\`,
\`cert-manager\` and so on), else from its CRD's \`categories\`. Failing those, it is a workload if its CRD's schema has a
pod template, and otherwise belongs to Observability & Operations.

Its edges come from how its fields are named, and all are inferred. A pod template at \`spec.template\` is read like
[any other](#pod-specs).`;

const OWN_KINDS = `## Your own kinds

\`driftmap.yaml\` in the working folder, or the file given with \`--config\`, sets the category of a kind and declares its
references. A declared reference replaces the guess for that field, and its target is required unless it is
\`optional\`. A mistake in the file is reported with its line.

\`\`\`yaml
kinds:
  example.com/Database:
    category: storage
    references:
      - field: spec.users[].credentials
        to: core/Secret
      - selector: spec.clients
        to: core/Pod
        type: allows
  example.com/Region:
    namespaced: false
\`\`\`

| Setting | Meaning |
| - | - |
| \`category\` | ${CATEGORIES.map((category) => `\`${category}\``).join(', ')} |
| \`namespaced\` | \`false\` for a cluster-scoped kind, so that references to it look in no namespace |
| \`field\` | the path of a name, or of \`{name, namespace}\`; every item of a list on the way is followed |
| \`selector\` | in place of \`field\`: the path of a label selector, or of a plain map of labels |
| \`to\` | the target's \`group/Kind\`, with \`core\` for the core group |
| \`type\` | any [verb](#verbs) but \`owns\` and \`selects\`; \`uses\` by default |
| \`optional\` | \`true\` if the target may be absent |`;

function table(heading: string[], rows: string[][]): string {
  return [heading, heading.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The text of docs/relationships.md, before Prettier aligns its tables. */
export function renderRelationshipsPage(kinds: readonly KindDefinition[]): string {
  const namesakes = groupBy(kinds, ({ key }) => splitKindKey(key).kind);
  const nameOf = (key: KindKey): string => {
    const { group, kind } = splitKindKey(key);
    return group !== 'core' && (namesakes.get(kind)?.length ?? 0) > 1 ? `${kind} (${group})` : kind;
  };
  const namesOf = (some: readonly KindDefinition[]): string => some.map(({ key }) => nameOf(key)).join(', ');
  const cellsOf = ({ type, to, declaredBy }: Relationship): string[] => [
    `\`${type}\``,
    to.map(nameOf).join(', ') || 'any kind',
    declaredBy,
  ];

  const podSpec = podSpecRelationships([]);
  const isAmong = (shared: readonly Relationship[]) => (relationship: Relationship) =>
    shared.some(({ declaredBy }) => declaredBy === relationship.declaredBy);
  const conventions = (customKind('example.com/Any', kinds).relationships ?? []).filter(
    (each) => !isAmong(podSpec)(each),
  );

  const rowsOf = ({ relationships = [] }: KindDefinition): string[][] => [
    ...(relationships.some(isAmong(podSpec)) ? [['', '', 'its [pod spec](#pod-specs)']] : []),
    ...relationships.filter((each) => !isAmong([...podSpec, ...conventions])(each)).map(cellsOf),
    ...(relationships.some(isAmong(conventions)) ? [['', '', 'the [conventions](#custom-resources)']] : []),
  ];

  const categories = CATEGORIES.flatMap((category) => {
    const members = kinds.filter((kind) => kind.category === category);
    const alike = [...groupBy(members, (kind) => JSON.stringify(rowsOf(kind))).values()];
    const rows = alike.flatMap((group) =>
      rowsOf(group[0]).map((cells, index) => [index === 0 ? namesOf(group) : '', ...cells]),
    );
    const silent = members.filter((kind) => rowsOf(kind).length === 0);
    return [
      `## ${CATEGORY_TITLES[category]}`,
      table(['Kind', 'Verb', 'Target', 'Declared by'], rows),
      ...(silent.length > 0 ? [`These refer to nothing themselves: ${namesOf(silent)}.`] : []),
    ];
  });

  const verbs = Object.entries(EDGE_TYPES).map(([verb, { meaning }]) => [`\`${verb}\``, meaning]);
  const sharedTable = (shared: readonly Relationship[]): string =>
    table(['Verb', 'Target', 'Declared by'], shared.map(cellsOf));
  return [
    INTRODUCTION,
    '## Verbs',
    table(['Verb', 'The source …'], verbs),
    ...categories,
    '## Pod specs',
    'A pod and each template above it have these edges of their own, so a workload with no pods still shows what it uses.',
    sharedTable(podSpec),
    CUSTOM_RESOURCES,
    sharedTable(conventions),
    OWN_KINDS,
  ].join('\n\n');
}
