import { listControllers } from '@/lib/analysis/controllers/controllers';
import { CONTROLLER_DOWN } from '@/lib/analysis/controllers/findings/outages';
import type { ControllerDetail, ControllerSummary } from '@/lib/analysis/controllers/types';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { compareStates } from '@/lib/k8s/state-counts';
import type { State } from '@/lib/k8s/vocabulary';
import { incidentEntry, incidentsIn, type IncidentEntry } from './incident-entry';

const RULES = [CONTROLLER_DOWN, 'orphan', 'contested'];
const MOST_INCIDENTS = 10;

export type ControllersView = {
  order: string[];
  rows: Record<string, ControllerSummary>;
  /** The details of the selected controller. */
  detail?: ControllerDetail;
  incidents: IncidentEntry[];
  incidentTotal: number;
};

type Query = { namespace?: string; controller?: string; q?: string };

/** Sorts controllers that are down first, then those in a loop, then by worst state and number of diverging objects. */
function worstFirst(a: ControllerSummary, b: ControllerSummary): number {
  const stateOf = ({ diverging }: ControllerSummary): State => diverging.worst.at(0)?.state ?? 'static';
  return (
    Number(b.liveness.state === 'down') - Number(a.liveness.state === 'down') ||
    Number(b.loops.length > 0) - Number(a.loops.length > 0) ||
    compareStates(stateOf(a), stateOf(b)) ||
    b.diverging.total - a.diverging.total
  );
}

export function controllersView(db: ClusterView, { namespace, controller, q = '' }: Query): ControllersView {
  const words = q.toLowerCase().split(/\s+/);
  const shown = listControllers(db, namespace === undefined ? [] : [namespace]).filter(({ summary }) => {
    const { name, managers, writes, workloads, definitions } = summary;
    const text = [
      name,
      ...managers,
      ...writes.map(({ kind }) => kind),
      ...[...workloads, ...definitions].map(({ id }) => id),
    ];
    return words.every((word) => text.some((each) => each.toLowerCase().includes(word)));
  });
  const incidents = incidentsIn(db, namespace).filter(({ findings }) =>
    findings.some(({ rule }) => RULES.includes(rule)),
  );
  return {
    order: shown
      .map(({ summary }) => summary)
      .sort(worstFirst)
      .map(({ key }) => key),
    rows: Object.fromEntries(shown.map(({ summary }) => [summary.key, summary])),
    detail: shown.find(({ summary }) => summary.key === controller)?.detail(),
    incidents: incidents.slice(0, MOST_INCIDENTS).map((incident) => incidentEntry(db, incident)),
    incidentTotal: incidents.length,
  };
}
