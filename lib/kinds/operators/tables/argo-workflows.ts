import { phases, type OperatorTable, type ReferenceRow } from '@/lib/kinds/operators/table';

const template = (path: string, extra?: Partial<ReferenceRow>): ReferenceRow[] => [
  { path: `${path}[?(@.clusterScope!=true)]`, to: ['WorkflowTemplate'], ...extra },
  { path: `${path}[?(@.clusterScope==true)]`, to: ['ClusterWorkflowTemplate'], ...extra },
];

/** A step may be skipped, and its template's name may hold a parameter. */
const steps = (spec: string): ReferenceRow[] =>
  ['steps[][]', 'dag.tasks[]'].flatMap((step) =>
    template(`${spec}.templates[].${step}.templateRef`, { ifPresent: true }),
  );

export const ARGO_WORKFLOWS: OperatorTable = {
  groups: ['argoproj.io'],
  category: 'workloads',
  kinds: {
    Workflow: {
      about:
        'A Workflow is one run of a series or graph of steps, each in its own pod. A step that failed may be retried, so only the phase of the whole tells the result.',
      card: ['status.phase', 'status.progress'],
      series: 'workflows.argoproj.io/cron-workflow',
      // A Workflow keeps a copy of its template.
      references: [...template('spec.workflowTemplateRef', { optional: true }), ...steps('spec')],
      states: [
        { path: 'spec.shutdown', state: 'suspended', reason: 'Stopped' },
        ...phases('status.phase', {
          converged: ['Succeeded'],
          degraded: ['Failed', 'Error'],
          running: ['Pending', 'Running'],
        }),
      ],
    },
    CronWorkflow: {
      about: 'A CronWorkflow starts a Workflow at set times. Each Workflow reports its own result.',
      card: ['spec.schedule', 'spec.schedules[]'],
      statusOptional: true,
      references: [...template('spec.workflowSpec.workflowTemplateRef'), ...steps('spec.workflowSpec')],
      states: [
        { condition: 'SpecError=True', state: 'degraded' },
        { condition: 'SubmissionError=True', state: 'degraded' },
        ...phases('status.phase', { suspended: ['Stopped'], converged: ['Active'] }),
        // The count of failed runs is cumulative, so it is ignored.
        { path: 'status.lastScheduledTime', state: 'converged' },
      ],
    },
    WorkflowTemplate: {
      about: 'A WorkflowTemplate holds steps for the Workflows in its namespace to use. It runs nothing itself.',
      card: ['spec.entrypoint'],
      statusOptional: true,
      references: steps('spec'),
    },
    ClusterWorkflowTemplate: {
      about: 'A ClusterWorkflowTemplate holds steps for Workflows in any namespace to use. It runs nothing itself.',
      card: ['spec.entrypoint'],
      clusterScoped: true,
      statusOptional: true,
    },
  },
};
