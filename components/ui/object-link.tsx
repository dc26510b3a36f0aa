'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import type { Node } from '@/lib/k8s/wire';
import { KindIcon } from './kind-icon';

type Props = {
  node: Node;
  /** The object's namespace is shown unless it equals this one. */ within?: string | null;
  href?: string;
  className?: string;
};

/** An object's icon, kind and name. It opens the inspector unless given another target. */
export function ObjectLink({ node, within, href, className }: Props): ReactNode {
  const location = useLocation();
  const namespace =
    node.namespace !== null && node.namespace !== (within ?? location.namespace) ? `${node.namespace}/` : '';
  return (
    <AppLink
      href={href ?? location.with({ selected: node.id })}
      title={`${node.kind} ${namespace}${node.name}`}
      className={clsx('group/link inline-flex min-w-0 items-center gap-1.5', className)}
    >
      <KindIcon kind={node.kind} category={node.category} />
      {/* The name comes last, so on a phone an ellipsis would leave only the kind. */}
      <span className="wrap-anywhere sm:truncate">
        <span className="text-muted">
          {node.kind} {namespace}
        </span>
        <span className="font-medium text-ink group-hover/link:underline">{node.name}</span>
      </span>
    </AppLink>
  );
}
