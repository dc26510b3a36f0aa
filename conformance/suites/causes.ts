import fc from 'fast-check';
import pLimit from 'p-limit';
import { FAULTS, UNFORESEEABLE } from '@/conformance/causes/faults';
import { trial, type Outcome } from '@/conformance/causes/trial';
import type { Suite } from '@/conformance/suite';
import { startLab } from '@/lab/lab';
import { Engine } from '@/server/engine/engine';
import { overHttp, serveMcp } from '@/server/http/mcp/testing/client';
import { oneCluster } from '@/server/http/testing/in-thread';
import { openCluster } from '@/server/sources/cluster/cluster-source';

const SEED = Number(process.env.DRIFTMAP_SEED ?? 1);
const ONLY = new RegExp(process.env.DRIFTMAP_FAULTS ?? '');
const AT_ONCE = 7;
const SHARED_NODES = 4;
const TARGETS = { noticed: 0.9, right: 0.85, wrong: 0.04, delayMs: 1000, foretold: 0.85 };

export const suite: Suite = {
  name: 'causes: faults staged in the lab',
  async run() {
    const faults = FAULTS.filter(({ name }) => ONLY.test(name));
    const withNode = faults.filter(({ hasNode }) => hasNode);
    const lab = await startLab({ nodes: SHARED_NODES + withNode.length });
    const source = await openCluster({ kubeconfig: lab.kubeconfig, namespaces: [] });
    if (source === undefined) throw new Error('The lab has no kubeconfig.');
    const engine = new Engine(source);
    const clusters = oneCluster(engine);
    const server = await serveMcp(clusters);
    try {
      const assistant = await overHttp(server.url);
      await lab.setMetrics(true);
      await engine.firstSync();
      const limit = pLimit(AT_ONCE);
      const outcomes = await Promise.all(
        faults.map((fault) => {
          const numbers = fc.sample(fc.noBias(fc.nat()), { seed: SEED * 1000 + FAULTS.indexOf(fault), numRuns: 20 });
          const node = fault.hasNode && `node-${withNode.indexOf(fault) + 1}`;
          return limit(() =>
            trial(fault, { lab, engine, assistant, node, pick: (below) => (numbers.pop() ?? 0) % below }),
          );
        }),
      );
      return scored(outcomes);
    } finally {
      await server.close();
      await clusters.close();
      await lab.stop();
    }
  },
};

function scored(outcomes: readonly Outcome[]): { passed: boolean; lines: string[] } {
  const total = outcomes.length;
  const count = (verdict: Outcome['verdict']): number => outcomes.filter((each) => each.verdict === verdict).length;
  const [noticed, right, wrong] = [total - count('unnoticed'), count('right'), count('wrong')];
  const alarms = outcomes.flatMap(({ fault, falseAlarms }) =>
    falseAlarms.map((sentence) => `false alarm in ${fault.name}: ${sentence}`),
  );
  const slowest = Math.max(
    0,
    ...outcomes.flatMap(({ delayMs, verdict }) => (verdict === 'right' ? (delayMs ?? []) : [])),
  );
  const knowable = outcomes.filter(({ fault }) => fault.change !== undefined && !UNFORESEEABLE.has(fault.name));
  const unforetold = knowable.filter(({ foretold }) => foretold.length === 0);
  const unreached = outcomes.filter(({ mcp }) => !mcp.hasReached);
  const told = ({ fault, verdict, incidents, foretold, delayMs = 0 }: Outcome): string[] => [
    `${verdict} ${fault.name}${delayMs > 0 ? ` after ${Math.round(delayMs)} ms` : ''}`,
    ...foretold.map((message) => `  foretold: ${message}`),
    ...incidents.map(
      ({ sentence, suspects = [] }) =>
        `  ${sentence} <- ${suspects.map(({ summary }) => summary).join('; ') || 'no suspect'}`,
    ),
  ];
  const isNotable = ({ verdict, delayMs = 0 }: Outcome): boolean =>
    process.env.DRIFTMAP_FAULTS !== undefined || verdict !== 'right' || delayMs > TARGETS.delayMs;
  return {
    passed:
      noticed >= TARGETS.noticed * total &&
      right >= TARGETS.right * total &&
      wrong <= TARGETS.wrong * total &&
      alarms.length === 0 &&
      // The MCP tools must find every cause that the overview gets right.
      unreached.every(({ verdict }) => verdict !== 'right') &&
      unforetold.length <= (1 - TARGETS.foretold) * knowable.length &&
      slowest <= TARGETS.delayMs,
    lines: [
      `${total} faults: ${noticed} noticed, ${right} with the right change first, ${wrong} with a wrong one first`,
      `${alarms.length} findings from harmless changes; the right suspect at most ${Math.round(slowest)} ms after the finding`,
      `preview foretold ${knowable.length - unforetold.length} of the ${knowable.length} that objects can tell`,
      `two MCP calls reached the cause of ${total - unreached.length} of the ${total}`,
      ...unreached.flatMap(({ fault, mcp }) => [`not reached over MCP: ${fault.name}`, ...mcp.answers]),
      ...unforetold.map(({ fault }) => `not foretold: ${fault.name}`),
      ...alarms,
      ...outcomes.filter(isNotable).flatMap(told),
    ],
  };
}
