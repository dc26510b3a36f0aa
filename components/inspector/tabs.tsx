import clsx from 'clsx';
import type { ComponentType, ReactNode } from 'react';
import { AccessTab } from '@/components/access/access-tab';
import { DriftTab } from '@/components/drift/drift-tab';
import { ObjectHistory } from '@/components/timeline/object-history';
import { TONES } from '@/components/ui/tone';
import { isSubject } from '@/lib/k8s/subjects';
import { showsState } from '@/lib/k8s/vocabulary';
import type { ObjectDetail } from '@/lib/views/object-detail';
import { EventsTab } from './events-tab';
import { ImpactTab } from './impact-tab';
import { LogsTab } from './logs/logs-tab';
import { hasPods } from './pods';
import { RelationsTab } from './relations-tab';
import { StateTab } from './state-tab';
import { YamlTab } from './yaml-tab';

type Tab = {
  /** The value of `tab=` in the URL. */
  name: string;
  title: string;
  Content: ComponentType<{ detail: ObjectDetail }>;
  applies?: (detail: ObjectDetail) => boolean;
  badge?: (detail: ObjectDetail) => ReactNode;
};

function isPresent({ node }: ObjectDetail): boolean {
  return node.presence === 'present';
}

/** In a crowded row, a tab's count sits above its title to save width. */
const RAISED = 'top-0 right-0 in-[.crowded]:absolute in-[.crowded]:leading-3';

function badge(count: number, tone: keyof typeof TONES): ReactNode {
  return (
    count > 0 && (
      <span className={clsx('rounded-full min-w-4 bg-tint px-1 text-2xs text-tone', RAISED, TONES[tone])}>{count}</span>
    )
  );
}

export const TABS: readonly Tab[] = [
  { name: 'state', title: 'State', Content: StateTab },
  { name: 'relations', title: 'Relations', Content: RelationsTab },
  { name: 'impact', title: 'Impact', Content: ImpactTab, applies: ({ node }) => showsState(node) },
  {
    name: 'access',
    title: 'Access',
    Content: AccessTab,
    applies: (detail) => isPresent(detail) || isSubject(detail.node.id),
  },
  {
    name: 'drift',
    title: 'Drift',
    Content: DriftTab,
    applies: ({ drift }) => drift !== undefined,
    badge: ({ drift }) => badge(drift?.fields.filter(({ accepted }) => !accepted).length ?? 0, 'drift'),
  },
  { name: 'yaml', title: 'YAML', Content: YamlTab, applies: isPresent },
  {
    name: 'events',
    title: 'Events',
    Content: EventsTab,
    applies: isPresent,
    badge: ({ events }) => badge(events.filter(({ warning }) => warning).length, 'warning'),
  },
  {
    name: 'history',
    title: 'History',
    Content: ({ detail }) => <ObjectHistory id={detail.node.id} />,
    applies: ({ node }) => node.presence !== 'implied' || showsState(node),
  },
  { name: 'logs', title: 'Logs', Content: LogsTab, applies: hasPods },
];
