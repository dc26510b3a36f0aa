'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { KindIcon } from '@/components/ui/kind-icon';
import { Panel } from '@/components/ui/panel';
import { groupBy } from '@/lib/k8s/collections';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import type { Hierarchy } from '@/lib/views/hierarchy/hierarchy';
import { verbOf } from './drawing';
import { useHierarchyLinks } from './use-hierarchy-links';

export function CategoryLinks({ links }: Pick<Hierarchy, 'links'>): ReactNode {
  const { diagram } = useHierarchyLinks();
  if (links.length === 0) return null;
  return (
    <Panel title="Links to other categories" aside="What the kinds in use here can declare">
      <div className="divide-y text-xs">
        {[...groupBy(links, ({ other }) => other)].map(([other, group]) => (
          <div key={other} className="flex items-start gap-3 px-4 py-2">
            <AppLink
              href={diagram(other)}
              className="flex h-5 w-28 shrink-0 items-center gap-1.5 font-semibold capitalize hover:underline"
            >
              <KindIcon category={other} />
              {other}
            </AppLink>
            <ul className="min-w-0 grow leading-5">
              {group.map(({ from, type, to }) => (
                <li key={[from, type].join()} className="grid grid-cols-[1fr_5rem_1fr] gap-2">
                  <Kinds keys={from} />
                  <span className="text-right text-muted">{verbOf(type)} →</span>
                  <Kinds keys={to} />
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </Panel>
  );
}

function Kinds({ keys }: { keys: readonly KindKey[] }): ReactNode {
  const names = keys.map((key) => splitKindKey(key).kind);
  return (
    <span title={names.join(', ')} className="flex min-w-0 gap-1">
      <span className="truncate">{names.length === 2 ? names.join(', ') : names[0]}</span>
      {names.length > 2 && <span className="text-muted">+{names.length - 1}</span>}
    </span>
  );
}
