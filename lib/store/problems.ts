// A problem may name any file or object, or quote a credential plugin. A limited viewer learns only that there is one.
import type { Connection, Problem } from '@/lib/k8s/source-event';
import type { Topology } from './topology';

const ASK = 'Whoever runs Driftmap can see the cause.';

export function problemsFor({ limitedTo }: Topology, problems: readonly Problem[]): readonly Problem[] {
  if (limitedTo === undefined || problems.length === 0) return problems;
  return [{ message: 'Some files that Driftmap was given have faults, so drift may be incomplete.', fix: ASK }];
}

export function withoutCause({ status, problem }: Connection): Connection {
  return problem ? { status, problem: { message: 'Driftmap cannot read the cluster.', fix: ASK } } : { status };
}
