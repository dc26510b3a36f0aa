import { parseSide } from '@/lib/analysis/diff/side';
import type { OperationCall } from '@/server/engine/clusters';
import { leftSideOperation } from './operations/diff';

type Ask = (cluster: string, call: OperationCall) => Promise<Response>;

/**
 * Sends a `diff` to the right side's cluster. If the left side is in another cluster, it is read there first, so that
 * each cluster's own RBAC applies. The operation itself refuses a side that cannot be parsed.
 */
export async function relayDiff(call: OperationCall, usualCluster: string, ask: Ask): Promise<Response> {
  const clusterOf = (name: string): string => {
    const texts = new URLSearchParams(call.query).getAll(name);
    const side = parseSide(texts.find((text) => text !== '') ?? '');
    return (typeof side === 'string' ? undefined : side.context) ?? usualCluster;
  };
  const [left, right] = [clusterOf('left'), clusterOf('right')];
  if (left === right) return ask(right, call);
  const answer = await ask(left, { ...call, name: leftSideOperation.name });
  return answer.ok ? ask(right, { ...call, relayed: await answer.text() }) : answer;
}
