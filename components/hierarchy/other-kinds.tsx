'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { KindIcon } from '@/components/ui/kind-icon';
import { Panel } from '@/components/ui/panel';
import { splitKindKey, type KindKey } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Hierarchy, KindEntry } from '@/lib/views/hierarchy/hierarchy';
import type { KindLink } from '@/lib/views/hierarchy/observed-links';
import { verbOf } from './drawing';
import { KindCountLine } from './kind-count';
import { useHierarchyLinks } from './use-hierarchy-links';

type Props = { category: Category; kinds: Hierarchy['kinds']; drawn: readonly KindKey[] };

/** The kinds of a category that its diagram does not draw. */
export function OtherKinds({ category, kinds, drawn }: Props): ReactNode {
  const rest = Object.entries(kinds)
    .filter(([key, kind]) => kind.category === category && !drawn.includes(key))
    .sort(([a], [b]) => a.localeCompare(b, 'en'));
  if (rest.length === 0) return null;
  return (
    <div className="flex min-w-0 flex-col gap-4">
      <KindList kinds={kinds} title="This cluster’s custom kinds" entries={rest.filter(([, { custom }]) => custom)} />
      <KindList kinds={kinds} title="More kinds" entries={rest.filter(([, { custom }]) => !custom)} />
    </div>
  );
}

type ListProps = Pick<Props, 'kinds'> & { title: string; entries: [KindKey, KindEntry][] };

function KindList({ title, entries, kinds }: ListProps): ReactNode {
  const links = useHierarchyLinks();
  if (entries.length === 0) return null;
  return (
    <Panel title={title}>
      <ul className="py-1">
        {entries.map(([key, count]) => {
          const { group, kind } = splitKindKey(key);
          return (
            <li key={key}>
              <AppLink
                href={links.table(count.category, key)}
                data-kind={key}
                data-sight={count.sight}
                className="flex h-7 items-center gap-2 px-4 text-xs -outline-offset-2 hover:bg-sunken"
              >
                <KindIcon kind={kind} category={count.category} />
                <span className={clsx(totalOf(count.counts) > 0 ? 'font-semibold' : 'text-muted')}>{kind}</span>
                <span className="grow truncate text-2xs text-muted">{group}</span>
                <KindCountLine count={count} />
              </AppLink>
              {count.links?.map((link) => (
                <LinkLine key={link.type} link={link} kinds={kinds} />
              ))}
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}

function LinkLine({ link: { type, to, inferred }, kinds }: Pick<Props, 'kinds'> & { link: KindLink }): ReactNode {
  const links = useHierarchyLinks();
  return (
    <p className="flex flex-wrap gap-x-2 pr-4 pb-1 pl-11 text-xs">
      <span className="text-muted">{verbOf(type)} →</span>
      {to.map((key) => {
        const category = kinds[key]?.category;
        const { kind } = splitKindKey(key);
        return category === undefined ? (
          <span key={key}>{kind}</span>
        ) : (
          <AppLink key={key} href={links.table(category, key)} className="hover:underline">
            {kind}
          </AppLink>
        );
      })}
      {inferred && <span className="text-muted">(inferred)</span>}
    </p>
  );
}
