'use client';
import type { ComponentType, ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { PostureSection } from '@/components/posture/posture-section';
import { ReportMenu } from '@/components/report/report-menu';
import { FilterInput } from '@/components/ui/filter-input';
import { Segments } from '@/components/ui/segments';
import { Toolbar } from '@/components/ui/toolbar';
import { ControllerList } from './controller-list';

type PageSection = { key: string; title: string; Content: ComponentType; filter: string };

/** `section=` in the URL chooses one. The first is the default. */
const SECTIONS: readonly [PageSection, ...PageSection[]] = [
  { key: 'controllers', title: 'Controllers', Content: ControllerList, filter: 'Filter by name or kind' },
  { key: 'posture', title: 'Posture', Content: PostureSection, filter: 'Filter by object, pod or field' },
];

export function ControllersPage(): ReactNode {
  const location = useLocation();
  const [first] = SECTIONS;
  const { key: current, Content, filter } = SECTIONS.find(({ key }) => key === location.get('section')) ?? first;
  return (
    <>
      <Toolbar title="Controllers">
        <Segments
          label="Sections"
          current={current}
          segments={SECTIONS.map(({ key, title }) => ({
            key,
            href: location.to('/controllers', {
              namespace: location.get('namespace'),
              section: key === first.key ? undefined : key,
            }),
            content: title,
          }))}
        />
        <span className="grow" />
        <FilterInput placeholder={filter} />
        <ReportMenu />
      </Toolbar>
      <Content />
    </>
  );
}
