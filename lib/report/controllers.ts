import { listControllers } from '@/lib/analysis/controllers/controllers';
import type { ControllerSummary, Liveness, ControllerReach } from '@/lib/analysis/controllers/types';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { kindLabel } from '@/lib/k8s/identity';
import { counted, listed } from '@/lib/k8s/text';
import {
  aside,
  figure,
  heading,
  note,
  paragraph,
  strong,
  table,
  type Block,
  type Inline,
  type Section,
  type Text,
} from './document';
import { kindCounts, placedName } from './wording';

type Listed = ReturnType<typeof listControllers>[number];

const LIVENESS: Record<Liveness['state'], Inline> = {
  alive: { style: 'good', text: 'alive' },
  down: { style: 'bad', text: 'down' },
  unknown: 'not known',
};

export function controllersSection(db: ClusterView, namespaces: readonly string[]): Section {
  const isDown = ({ summary }: Listed): boolean => summary.liveness.state === 'down';
  const all = listControllers(db, namespaces).toSorted((a, b) => Number(isDown(b)) - Number(isDown(a)));
  const ofType = (...types: ControllerSummary['type'][]): Listed[] =>
    all.filter(({ summary }) => types.includes(summary.type));
  const [added, builtIn, writers] = [ofType('operator', 'gitops'), ofType('built-in'), ofType('writer')];
  const down = all.filter(isDown).length;
  const label = `controllers besides Kubernetes’ own${down > 0 ? `; ${down} down in all` : ''}`;
  return {
    title: 'Controllers',
    figures: [
      {
        ...figure(added.length, added.length === 1 ? label.replace('controllers', 'controller') : label),
        tone: down > 0 ? 'bad' : undefined,
      },
    ],
    blocks: [
      paragraph('Each automated actor: what it writes, whom it runs as, and how far its rights reach.'),
      heading('Operators and GitOps'),
      ...(added.length === 0 ? [paragraph('None was found.')] : []),
      ...table(
        ['Controller', 'Runs as', 'Writes', 'May write'],
        added,
        ({ summary, detail }) => [
          nameCell(summary),
          identityCell(summary),
          writesCell(summary),
          reachCell(detail().reach),
        ],
        { noun: 'controller' },
      ),
      ...builtInBlocks(builtIn.map(({ summary }) => summary)),
      ...(writers.length > 0
        ? [heading('Other writers'), paragraph('Nothing shows that these reconcile. They may be scripts.')]
        : []),
      ...table(['Manager', 'Writes'], writers, ({ summary }) => [strong(summary.name), writesCell(summary)], {
        noun: 'writer',
        most: 20,
      }),
      ...(all.length > 0
        ? [note('A controller’s workload and identity are inferred, from names, Leases and RBAC.')]
        : []),
    ],
  };
}

/**
 * Omits the RBAC permissions of built-in controllers, which are Kubernetes' defaults and not specific to this cluster.
 */
function builtInBlocks(controllers: readonly ControllerSummary[]): Block[] {
  const isTelling = ({ objects, liveness }: ControllerSummary): boolean => objects > 0 || liveness.state === 'down';
  const idle = controllers.filter((each) => !isTelling(each)).length;
  const rowOf = (summary: ControllerSummary): Text[] => [
    summary.name,
    LIVENESS[summary.liveness.state],
    summary.identity ? placedName(summary.identity.id) : 'not known',
    writesCell(summary),
  ];
  return [
    ...(controllers.length > 0 ? [heading('Built into Kubernetes')] : []),
    ...table(['Controller', 'State', 'Runs as', 'Writes'], controllers.filter(isTelling), rowOf, {
      noun: 'controller',
    }),
    ...(idle > 0 ? [paragraph(`Not listed: ${idle} with no object that can be seen.`)] : []),
  ];
}

function nameCell({ name, liveness }: ControllerSummary): Inline[] {
  const state = liveness.state === 'unknown' ? [] : [' ', LIVENESS[liveness.state]];
  return [strong(name), ...state, ...aside(liveness.evidence)];
}

function identityCell({ identity, workloads }: ControllerSummary): Inline[] {
  const runsIn = listed(
    workloads.map(({ id, kind }) => `${kind} ${placedName(id)}`),
    2,
  );
  return [identity ? `${identity.kind} ${placedName(identity.id)}` : 'not known', ...aside(runsIn && `in ${runsIn}`)];
}

function writesCell({ writes, diverging, loops }: ControllerSummary): Inline[] {
  const trouble = [
    ...(diverging.total > 0 ? [`${diverging.total.toLocaleString('en-US')} diverging`] : []),
    ...(loops.length > 0 ? [counted(loops.length, 'loop')] : []),
  ];
  const written =
    kindCounts(writes.map(({ kind, objects }) => [kindLabel(kind), objects])) || 'no object that can be seen';
  const isInferred = writes.length > 0 && writes.every(({ inferred }) => inferred);
  return [
    `${written}${isInferred ? ' (inferred)' : ''}`,
    ...(trouble.length > 0 ? ['; ', { style: 'warning', text: listed(trouble) } as const] : []),
  ];
}

function reachCell(reach: ControllerReach | undefined): Inline[] {
  if (reach === undefined) return ['not known'];
  const { rights, risks, caveat } = reach;
  const places = unique(rights.flatMap(({ namespaces }) => namespaces ?? [])).sort();
  const everywhere = unique(rights.filter(({ namespaces }) => namespaces === null).map(({ resource }) => resource));
  const locally = unique(rights.filter(({ namespaces }) => namespaces !== null).map(({ resource }) => resource));
  const parts = [
    ...(everywhere.length > 0 ? [`${listed(everywhere, 4)}, cluster-wide`] : []),
    ...(locally.length > 0 ? [`${listed(locally, 4)}, in ${listed(places)}`] : []),
  ];
  const broad = listed(
    risks.map(({ risk }) => risk),
    Infinity,
  );
  return [
    parts.join('; ') || (caveat ? 'not known' : 'nothing'),
    ...(broad ? ['. ', { style: 'warning', text: `It may ${broad}.` } as const] : []),
    ...aside(caveat),
  ];
}
