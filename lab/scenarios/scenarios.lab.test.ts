import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { OPERATOR } from '@/lab/operator/widget-operator';
import { sharedLab } from '@/lab/testing/shared-lab';
import { incidentsWithin } from '@/lib/analysis/incidents/findings';
import { parseId } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { SCENARIOS } from './index';
import { isCulprit } from './scenario';

/** These apply to a workload by rule, as an operator does to its kinds, so no edge leads to them. */
const ACTS_BY_RULE = /^(ResourceQuota|Namespace|Validating\w+)$/;
const MENDED = ['missing-config', 'bad-image', 'crash-loop', 'exceeded-quota', 'dead-webhook', 'untolerated-taint'];

let lab: Lab;
let engine: Engine;
let secondsAhead = 0;

beforeAll(async () => {
  lab = await sharedLab('cluster');
  const source = (await openCluster({ kubeconfig: lab.kubeconfig, namespaces: [] }))!;
  const now = () => source.now() + secondsAhead * 1000;
  engine = new Engine({ info: source.info, run: (emit, signal) => source.run(emit, signal), now }).start();
  await engine.firstSync();
  await Promise.all(SCENARIOS.map((scenario) => scenario.run(lab)));
});
afterAll(() => engine.stop());

/** Reads as of the end of a grace, so that the test need not sit through it. */
function look(namespaces: string[], graceSeconds = 0) {
  secondsAhead = graceSeconds;
  const db = engine.read(EVERYTHING);
  secondsAhead = 0;
  const found = incidentsWithin(db, namespaces);
  const hasEdge = (from: string, to: string) => db.outgoing(from).some((edge) => edge.to === to);
  return found.map((incident) => ({
    ...incident,
    stepsWithoutEdge: incident.chain.filter((id, index) => index > 0 && !hasEdge(incident.chain[index - 1]!, id)),
  }));
}

describe.concurrent('each scenario is one incident', () => {
  it.for(SCENARIOS)('$name', async (scenario, { expect }) => {
    const lookHere = () => look([scenario.name], scenario.graceSeconds);
    let found = lookHere();
    // Each kind has its own watch, so a Deployment may arrive after its ReplicaSet and pods.
    await expect
      .poll(() => (found = lookHere()).map(({ sentence, affected }) => [sentence, affected[0]]), {
        interval: 500,
        timeout: 120_000,
      })
      .toEqual([[expect.stringContaining(scenario.says), scenario.sufferer]]);
    const { id, sentence, severity, culprit, affected, chain, findings, since, stepsWithoutEdge } = found[0]!;
    expect(culprit).toSatisfy((id: string) => isCulprit(scenario, id));
    expect([affected[0], chain[0], chain.at(-1)]).toEqual([scenario.sufferer, scenario.sufferer, culprit]);
    const actsByRule = (step: string) => ACTS_BY_RULE.test(parseId(step).kind) || parseId(step).name === OPERATOR;
    expect(stepsWithoutEdge.filter((step) => !actsByRule(step))).toEqual([]);
    expect(severity).toBe(scenario.severity ?? 'error');
    expect(Date.parse(since!)).toBeLessThanOrEqual(Date.now());
    expect(findings.filter(({ cause }) => cause !== id)).toEqual([expect.objectContaining({ id, message: sentence })]);
  });
});

it('the scenarios raise nothing else anywhere in the cluster', async () => {
  const sufferers = () => look([], 60).map(({ affected }) => affected[0]);
  await expect.poll(() => sufferers().sort()).toEqual(SCENARIOS.map(({ sufferer }) => sufferer).sort());
});

it('mending a cause clears its incident', async () => {
  const mended = SCENARIOS.filter(({ name }) => MENDED.includes(name));
  await Promise.all(mended.map((scenario) => scenario.mend(lab)));
  await expect.poll(() => look(MENDED).map(({ sentence }) => sentence), { interval: 500 }).toEqual([]);
});
