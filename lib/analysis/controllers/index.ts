import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { directoryOf } from './directory';
import { contestedFindings } from './findings/contested';
import { orphans } from './findings/orphans';
import { outageFindings } from './findings/outages';
import { ControlIndex } from './index/control-index';

export const controllers: Analysis = {
  name: 'controllers',
  indexers: (graph) => [new ControlIndex(graph)],
  edgeProviders: {
    operators: {
      targets(topology, crd) {
        const kind = topology.get(crd)?.facts.defines?.kind;
        const operators = kind === undefined ? [] : (directoryOf(topology).operators.get(kind) ?? []);
        return operators.flatMap(({ profile: { workloads, evidence } }) =>
          workloads.map((id) => ({ id, field: 'spec.names.kind', note: evidence, inferred: true as const })),
        );
      },
    },
  },
  rules: [
    {
      id: 'controller-down',
      severity: 'warning',
      level: 'cluster',
      title: 'Controllers that are down',
      summary: 'The controller of a custom kind is down, so nothing reconciles its objects.',
      help: 'Start or fix its workload. If it was removed on purpose, remove its objects too.',
      find: outageFindings,
    },
    {
      id: 'orphan',
      severity: 'warning',
      level: 'cluster',
      title: 'Objects whose owners are gone',
      summary: "An object's owners are all gone, and it has not been collected.",
      help: 'Delete it, or remove its owner references. If there are many, look at the garbage collector.',
      find: orphans,
    },
    {
      id: 'contested',
      severity: 'warning',
      level: 'cluster',
      title: 'Objects that two controllers claim',
      summary: 'Two controllers claim one object.',
      help: 'Leave the object, or the field, to one of them.',
      find: contestedFindings,
    },
  ],
};
