import { expect, it, onTestFinished } from 'vitest';
import { installOperator, operatorWith, widget } from '@/lab/scenarios/operator';
import { perform } from '@/lab/scenarios/scenario';
import { sharedLab } from '@/lab/testing/shared-lab';
import { chainOfControl } from '@/lib/analysis/controllers/chain';
import { controllers } from '@/lib/analysis/controllers/controllers';
import { incidents } from '@/lib/analysis/incidents/findings';
import { EVERYTHING } from '@/lib/k8s/scope';
import { createEngine } from '@/server/cli/source-options';

const DEPLOYMENT = 'apps/Deployment/default/widget-operator';
const DEFINITION = 'apiextensions.k8s.io/CustomResourceDefinition/_/widgets.widgets.example.com';
const WIDGET = 'widgets.example.com/Widget/default';
const PATIENTLY = { timeout: 90_000, interval: 200 };

it('identifies a real operator, and names it as the cause when it stops', async () => {
  const lab = await sharedLab('cluster');
  const engine = (await createEngine({ kubeconfig: lab.kubeconfig }))!.start();
  onTestFinished(() => engine.stop());
  await perform(lab, 'default', installOperator('default'));
  const read = () => engine.read(EVERYTHING);
  const operators = () => controllers(read(), []).filter(({ type }) => type === 'operator');
  const open = () =>
    incidents(read()).map(({ sentence, culprit, findings }) => ({
      sentence,
      culprit,
      findings: findings.map(({ rule, object }) => `${rule} ${object}`).sort(),
    }));

  await expect.poll(operators, PATIENTLY).toMatchObject([
    {
      name: 'widget-operator',
      workloads: [{ id: DEPLOYMENT }],
      identity: { id: 'core/ServiceAccount/default/widget-operator' },
      leases: [{ name: 'widget-operator' }],
      definitions: [{ id: DEFINITION }],
      liveness: { state: 'alive', evidence: expect.stringContaining('is being renewed by widget-operator-') },
      writes: [
        { kind: 'core/ConfigMap', objects: 1, parts: ['spec'] },
        { kind: 'widgets.example.com/Widget', objects: 1, parts: ['status'] },
      ],
      fields: { 'widgets.example.com/Widget': { paths: ['status.conditions', 'status.observedGeneration'] } },
      diverging: { total: 0 },
      reach: {
        risks: [],
        rights: [
          { resource: 'configmaps', verbs: ['create', 'patch'], namespaces: null, seen: ['core/ConfigMap'] },
          { resource: 'leases.coordination.k8s.io', namespaces: ['default'], seen: ['coordination.k8s.io/Lease'] },
          { resource: 'widgets.widgets.example.com/status', seen: ['widgets.example.com/Widget'] },
        ],
      },
    },
  ]);
  expect(read().outgoing(DEFINITION)).toContainEqual(
    expect.objectContaining({ type: 'operated-by', to: DEPLOYMENT, inferred: true }),
  );
  expect(chainOfControl(read(), 'core/ConfigMap/default/blue')).toMatchObject({
    sourceTitle: 'kubectl apply',
    links: [{ id: `${WIDGET}/blue` }, { kind: 'ConfigMap' }],
    writers: { spec: [{ name: 'widget-operator' }] },
  });
  await expect.poll(open, PATIENTLY).toEqual([]);

  // Without its role it cannot renew its Lease, and stops work while its pod stays ready.
  await lab.kubectl(['delete', 'rolebinding', 'widget-operator']);
  await expect.poll(open, PATIENTLY).toEqual([
    {
      sentence: expect.stringMatching(
        /^Nothing reconciles 1 Widget because .* was last renewed at .* has 1 ready pod$/,
      ),
      culprit: DEPLOYMENT,
      findings: [`controller-down ${DEPLOYMENT}`],
    },
  ]);

  await perform(lab, 'default', [{ apply: [operatorWith(0), widget('blue', 2), widget('green', 1)] }]);
  await expect.poll(open, PATIENTLY).toEqual([
    {
      sentence:
        'Widget blue is stalled because its controller widget-operator is down: Deployment widget-operator is scaled to zero',
      culprit: DEPLOYMENT,
      findings: [`controller-down ${DEPLOYMENT}`, `stalled ${WIDGET}/blue`, `stalled ${WIDGET}/green`],
    },
  ]);
  expect(operators()).toMatchObject([{ liveness: { state: 'down' }, diverging: { total: 2 } }]);

  await perform(lab, 'default', installOperator('default').slice(0, 1));
  await expect.poll(() => read().health(`${WIDGET}/green`).state, PATIENTLY).toBe('converged');
  await expect.poll(open, PATIENTLY).toEqual([]);
  expect(operators()[0]?.writesPerMinute).toBeGreaterThan(0);
});
