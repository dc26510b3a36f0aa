import type { ReactNode } from 'react';
import { DriftIcon } from '@/components/ui/severity-icon';
import { StateBar } from '@/components/ui/state-bar';
import type { ReleaseSource } from '@/lib/analysis/releases/gitops';
import { totalOf } from '@/lib/k8s/state-counts';
import type { Release } from '@/lib/views/releases/releases';

/** "Flux Kustomization". */
export function kindOf({ tool, node }: Release): string {
  return tool === 'Helm' ? 'Helm release' : `${tool} ${node.kind}`;
}

/** Two lines for a release's source: the repository, and then the path, chart and revision within it. */
export function sourceOf({ url, path, chart, targetRevision }: ReleaseSource): [string, string] {
  const [first = '', ...rest] = [url?.replace(/^\w+:\/\/|\.git$/g, ''), path, chart, targetRevision].filter(Boolean);
  return [first, rest.join(' · ')];
}

export function Members({ release: { members, cluster } }: { release: Release }): ReactNode {
  const { total, missing, states } = members;
  if (total === 0)
    return (
      <span title={cluster} className="text-muted">
        {cluster === undefined ? 'none' : 'in another cluster'}
      </span>
    );
  const unseen = total - missing - totalOf(states);
  return (
    <span className="flex flex-col gap-1 tabular-nums">
      <span>
        {total.toLocaleString('en-US')}
        <span className="sr-only"> members</span>
        {missing > 0 && <span className="font-medium text-degraded">, {missing} missing</span>}
        {unseen > 0 && <span className="text-muted">, {unseen} unseen</span>}
      </span>
      <StateBar counts={states} />
    </span>
  );
}

export function Drifted({ count }: { count: number }): ReactNode {
  return (
    <span className={count > 0 ? 'inline-flex items-center gap-1 font-medium text-drift tabular-nums' : 'text-muted'}>
      {count > 0 && <DriftIcon size={13} />}
      {count.toLocaleString('en-US')}
      <span className="sr-only"> drifted</span>
    </span>
  );
}
