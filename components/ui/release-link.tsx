'use client';
import type { ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import type { Node } from '@/lib/k8s/wire';
import { ObjectLink } from './object-link';

export function ReleaseLink({ node, className }: { node: Node; className?: string }): ReactNode {
  const location = useLocation();
  const href = location.to('/releases', { namespace: location.get('namespace'), release: node.id });
  const kind = node.presence === 'implied' ? 'Helm release' : node.kind;
  return <ObjectLink node={{ ...node, kind }} href={href} className={className} />;
}
