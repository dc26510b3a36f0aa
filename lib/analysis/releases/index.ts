import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { HelmIndex } from './helm-index';
import { describeHelmRelease, HELM_RULES, helmReleaseIds } from './helm-release';
import { MemberIndex } from './member-index';
import { deployedBy, memberEdges } from './membership';

export const releases: Analysis = {
  name: 'releases',
  indexers: (graph) => [new HelmIndex(graph), new MemberIndex(graph)],
  edgeProviders: {
    members: {
      targets: (topology, release) => memberEdges(topology, release).map(({ to, field }) => ({ id: to, field })),
      incoming: deployedBy,
    },
  },
  impliedNodes: { ids: helmReleaseIds, describe: describeHelmRelease },
  rules: HELM_RULES,
};
