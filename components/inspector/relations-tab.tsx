'use client';
import type { ReactNode } from 'react';
import { Fields } from '@/components/fields/fields';
import { Notice } from '@/components/ui/notice';
import { ObjectLink } from '@/components/ui/object-link';
import { Section } from '@/components/ui/panel';
import { StateLabel } from '@/components/ui/state-label';
import { EDGE_TYPES } from '@/lib/k8s/edge-types';
import type { ObjectDetail } from '@/lib/views/object-detail';

export function RelationsTab({ detail }: { detail: ObjectDetail }): ReactNode {
  if (detail.relations.length > 0) return <Relations detail={detail} />;
  return <Notice title="No relations">It names nothing, and nothing that can be seen names it.</Notice>;
}

export function Relations({ detail: { node: self, relations } }: { detail: ObjectDetail }): ReactNode {
  return (
    <div className="divide-y">
      {relations.map(({ type, direction, total, items }) => (
        <Section
          key={`${type} ${direction}`}
          title={EDGE_TYPES[type][direction === 'outgoing' ? 'forward' : 'backward']}
          aside={total > 1 && total.toLocaleString('en-US')}
        >
          <ul className="space-y-1.5">
            {items.map(({ node, edges }) => (
              <li key={node.id}>
                <div className="flex items-center justify-between gap-2">
                  <ObjectLink node={node} within={self.namespace} />
                  <StateLabel state={node.state} presence={node.presence} className="text-2xs" />
                </div>
                {/* Every owner edge comes from `ownerReferences`, so its field is not worth showing. */}
                {type !== 'owns' && <Fields edges={edges} />}
              </li>
            ))}
          </ul>
          {total > items.length && <p className="mt-2 text-xs text-muted">and {total - items.length} more</p>}
        </Section>
      ))}
    </div>
  );
}
