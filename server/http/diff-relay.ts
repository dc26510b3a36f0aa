import { parseSide } from '@/lib/analysis/diff/side';
import type { OperationCall } from '@/server/engine/clusters';
import { leftSideOperation } from './operations/diff';

type Ask = (cluster: string, call: OperationCall) => Promise<Response>;

/**
 * Has the right side's cluster answer a `diff`. A left side in another cluster is read there first, so each cluster's
 * own RBAC decides what the viewer sees of it. A side that cannot be parsed is left for the operation to refuse.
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
