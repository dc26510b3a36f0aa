import type { Problem } from '@/lib/k8s/source-event';

/** A source that cannot even be set up, such as a kubeconfig that does not parse. */
export class SourceError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}
