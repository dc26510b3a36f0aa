import clsx from 'clsx';
import type { ReactNode } from 'react';

/** EKS, GKE and kubeadm put a cluster's own name last: `arn:aws:eks:…:cluster/shop`, `gke_…_shop`, `kubernetes-admin@shop`. */
const LAST_PART = /(?<=.{12})[/_@][^/_@]+$/;

/** A name on one line. Where it does not fit, its last part stays and the text before that is cut. */
export function LongName({ name, className }: { name: string; className?: string }): ReactNode {
  const cut = LAST_PART.exec(name)?.index ?? name.length;
  return (
    <span title={name} className={clsx('flex min-w-0', className)}>
      <span className="truncate">{name.slice(0, cut)}</span>
      {cut < name.length && <span className="max-w-[85%] shrink-0 truncate">{name.slice(cut)}</span>}
    </span>
  );
}
