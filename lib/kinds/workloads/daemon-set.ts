import { groupBy, unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { DAEMON_SET, NODE, POD } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import { readyLine } from '@/lib/kinds/card-text';
import type { DetailSection, KindDefinition, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { namedIds } from '@/lib/kinds/targets';
import { agentBackends, agentDetails, agentNodes } from '@/lib/kinds/workloads/agents/agents';
import { livePods, healthByPods } from './by-pods';
import { nodeCoverage } from './node-coverage';
import { isObserved, healthOfCounts, statusCount, unobserved } from './replicas';
import { SPEC_TEMPLATE } from './template/template';

export const daemonSet: KindDefinition = {
  key: DAEMON_SET,
  category: 'workloads',
  namespaced: true,
  shortNames: ['ds'],
  role: 'workload',
  relationships: [
    ...SPEC_TEMPLATE.relationships,
    agentNodes,
    agentBackends,
    {
      type: 'runs-on',
      to: [NODE],
      declaredBy: '`spec.template`, through the pods made from it',
      computed: (_subject, ctx) =>
        unique(livePods(ctx).flatMap((pod) => namedIds(pod, NODE))).map((id) => ({
          id,
          field: 'spec.template',
          optional: true,
        })),
    },
  ],
  health: (object) => unobserved(object) ?? health(object),
  healthInContext: healthByPods,
  describe: (object) => {
    if (!isObserved(object)) return 'One pod per node';
    const wanted = statusCount(object, 'desiredNumberScheduled');
    return wanted === 0 ? 'No node matches' : readyLine(statusCount(object, 'numberReady'), wanted, 'node');
  },
  facts: (object) => ({
    ...SPEC_TEMPLATE.facts(object),
    ...(statusCount(object, 'currentNumberScheduled') < statusCount(object, 'desiredNumberScheduled') && {
      lacksPods: true,
    }),
  }),
  details: (subject, ctx) => [
    ...agentDetails(subject, ctx),
    ...coverageSection(subject, ctx),
    ...SPEC_TEMPLATE.sections(ctx.body(subject.id)),
  ],
};

/** Misscheduled pods are not a fault: a NoSchedule taint that is added later leaves them running by design. */
function health(object: Field): Health {
  const status = object.get('status');
  const wanted = statusCount(object, 'desiredNumberScheduled');
  const isRolling = object.get('spec', 'updateStrategy', 'type').string !== 'OnDelete';
  return healthOfCounts({
    specField: 'status.desiredNumberScheduled',
    wanted,
    total: status.get('currentNumberScheduled'),
    ready: status.get('numberReady'),
    available: status.get('numberAvailable'),
    updated: isRolling ? { field: status.get('updatedNumberScheduled'), wanted } : undefined,
  });
}

function coverageSection(subject: Summary, ctx: RuleContext): DetailSection[] {
  const nodes = nodeCoverage(subject, ctx);
  const seesPods = ctx.covers(POD, subject.namespace) || ctx.descendants().some(({ kindKey }) => kindKey === POD);
  if (nodes.length === 0 || !seesPods) return [];
  const covered = nodes.filter(({ status }) => status === 'covered').length;
  const others = groupBy(
    nodes.filter(({ status }) => status !== 'covered'),
    ({ why }) => why ?? '',
  );
  const rows = [...others].map(([why, group]) => ({
    label: listed(group.map(({ node }) => node.name)),
    value: `${group[0].status === 'missed' ? 'Missed' : 'Left out'}: ${why}`,
    ...(group[0].status === 'missed' && { state: 'progressing' as const }),
  }));
  return [
    {
      title: 'Node coverage',
      rows: [{ label: 'Covered', value: `${covered} of ${counted(nodes.length, 'node')}` }, ...rows],
    },
  ];
}
