import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incompleteness, OTHER_AUTHORIZERS } from '@/lib/analysis/rbac/caveats';
import { isKubernetesOwn } from '@/lib/analysis/rbac/kubernetes-own';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import { compareText, counted, listed } from '@/lib/k8s/text';
import { abilitiesIn, AREAS, LEVELS, type Abilities } from './abilities';
import {
  aside,
  figure,
  heading,
  note,
  paragraph,
  strong,
  table,
  type Block,
  type Section,
  type Text,
} from './document';
import { placedName } from './wording';

const GITOPS_GROUP = /^(argoproj\.io|\w+\.toolkit\.fluxcd\.io)\//;

export function accessSection(db: ClusterView, namespaces: readonly string[]): Section {
  const { abilities, unseen } = abilitiesIn(db, namespaces);
  const hasGitOps = [...db.counts.values()].some((kinds) => [...kinds.keys()].some((kind) => GITOPS_GROUP.test(kind)));
  const isShown = (area: number): boolean =>
    hasGitOps || abilities.some(({ levels }) => levels[area] && levels.filter(Boolean).length === 1);
  const areas = AREAS.flatMap(({ title }, index) => (title !== 'GitOps' || isShown(index) ? index : []));
  const byOwnership = groupBy(abilities, ({ subject, grants }) =>
    isKubernetesOwn(
      db,
      subject,
      grants.map(({ binding }) => binding),
    ),
  );
  const [own = [], others = []] = [byOwnership.get(true), byOwnership.get(false)];
  const everywhere = others.filter(({ namespace }) => namespace === null);
  const locally = others.filter(({ namespace }) => namespace !== null);
  const caveat = incompleteness(unseen);
  const count = figure(
    everywhere.length,
    `${everywhere.length === 1 ? 'identity has' : 'identities have'} cluster-wide rights to change things or read Secrets`,
  );
  return {
    title: 'Who can change what',
    figures: [caveat ? { ...count, value: everywhere.length > 0 ? `≥ ${count.value}` : '?' } : count],
    blocks: [
      paragraph(
        '“Yes” means that RBAC lets the identity change at least one kind in that area, or do what the column says; “named”, only for objects of certain names. Whoever can change workloads can also reach the Secrets beside them.',
      ),
      ...(caveat ? [note(caveat)] : []),
      ...(others.length === 0
        ? [paragraph('No binding that can be seen gives such rights to anyone but Kubernetes itself.')]
        : []),
      ...matrix('In the whole cluster', everywhere, areas),
      ...matrix(
        'In single namespaces',
        locally,
        areas.filter((area) => AREAS[area]?.resources.length),
      ),
      note([
        own.length > 0
          ? `Left out: ${counted(unique(own.map(({ subject }) => subject)).length, 'identity')} of Kubernetes itself, with default rights. `
          : '',
        OTHER_AUTHORIZERS,
      ]),
    ],
  };
}

/** Namespaces in which a subject has equal permissions share one row. The most privileged rows come first. */
function matrix(title: string, abilities: readonly Abilities[], areas: readonly number[]): Block[] {
  const might = ({ levels }: Abilities): number => levels.reduce((sum, level) => sum + level, 0);
  const rows = [...groupBy(abilities, ({ subject, levels }) => `${levels.join()} ${subject}`).values()].sort(
    (a, b) => might(b[0]) - might(a[0]) || b.length - a.length || compareText(a[0].subject, b[0].subject),
  );
  const isLocal = abilities[0]?.namespace !== null;
  const rowOf = (same: [Abilities, ...Abilities[]]): Text[] => {
    const [{ subject, levels }] = same;
    const bindings = unique(same.flatMap(({ grants }) => grants.map(({ binding }) => parseId(binding).name))).sort();
    return [
      [strong(placedName(subject)), ...aside(`${parseId(subject).kind}, bound by ${listed(bindings, 2)}`)],
      ...(isLocal ? [listed(same.flatMap(({ namespace }) => namespace ?? []).sort())] : []),
      ...areas.map((area) => LEVELS[levels[area] ?? 0] ?? '').map((level) => (level === 'yes' ? strong(level) : level)),
    ];
  };
  const columns = ['Identity', ...(isLocal ? ['Namespaces'] : []), ...areas.map((area) => AREAS[area]?.title ?? '')];
  const rest = (others: Readonly<typeof rows>): string =>
    `for ${counted(unique(others.map(([{ subject }]) => subject)).length, 'identity')}`;
  return rows.length === 0 ? [] : [heading(title), ...table(columns, rows, rowOf, { noun: 'row', rest })];
}
