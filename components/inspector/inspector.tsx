'use client';
import clsx from 'clsx';
import { Package, Waypoints, X } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useRef, type ReactNode } from 'react';
import { ExplainLink } from '@/components/explain/explain-links';
import { FieldDescriptions } from '@/components/fields/described';
import { Age } from '@/components/live/age';
import { useScreen, useSourceStatus } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { ObjectHistory } from '@/components/timeline/object-history';
import { BUTTON, IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { KindIcon } from '@/components/ui/kind-icon';
import { Notice } from '@/components/ui/notice';
import { ReleaseLink } from '@/components/ui/release-link';
import { Field } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { RELEASE_KINDS } from '@/lib/k8s/kind-keys';
import type { ObjectDetail } from '@/lib/views/object-detail';
import { TABS } from './tabs';
import { useInspectorFocus } from './use-inspector-focus';

/** With more tabs than this, the tabs shrink so that all fit in a third of 1280 pixels. */
const ROOMY_TABS = 6;

/** The inspector goes below the page on a portrait tablet, and covers the page in a small window. */
const UPRIGHT = 'max-lg:portrait:h-1/2 max-lg:portrait:w-full max-lg:portrait:border-t max-lg:portrait:border-l-0';
const NARROW =
  'max-lg:landscape:absolute max-lg:landscape:inset-y-0 max-lg:landscape:right-0 max-lg:landscape:z-10 max-lg:landscape:w-[min(100%,26.5rem)] max-lg:landscape:shadow-float';

/** Shows the object that `selected=` names, on any page. */
export function Inspector(): ReactNode {
  const id = useLocation().get('selected');
  return id === undefined ? null : <OpenInspector id={id} />;
}

function OpenInspector({ id }: { id: ObjectId }): ReactNode {
  const location = useLocation();
  const detail = useScreen((screen) => (screen.selected === id ? screen.inspector : undefined));
  const panel = useRef<HTMLElement>(null);
  const { onFocus, leave } = useInspectorFocus(panel, id);
  const close = (): void => {
    leave();
    location.go(location.with({ selected: undefined, tab: undefined, if: undefined }));
  };
  useShortcut('closeInspector', close);
  const hasHistory = useSourceStatus()?.history !== undefined;
  const { kind, kindKey, namespace, name } = parseId(id);
  const created = new Field(detail?.object).get('metadata', 'creationTimestamp').time;
  return (
    <aside
      ref={panel}
      tabIndex={-1}
      onFocus={onFocus}
      aria-label="Inspector"
      className={clsx(
        '@container flex w-[min(33.3vw,36rem)] shrink-0 flex-col border-l bg-surface outline-none',
        UPRIGHT,
        NARROW,
      )}
    >
      <header className="px-4 pt-2">
        <div className="flex items-center gap-1.5 text-xs text-muted">
          <span className="w-3.5 shrink-0">{detail && <KindIcon kind={kind} category={detail.node.category} />}</span>
          <span className="min-w-0 grow truncate">
            {kind}
            {namespace !== null && ` in ${namespace}`}
            {created !== undefined && (
              <>
                {' · '}
                <Age time={created} /> old
              </>
            )}
          </span>
          {detail && RELEASE_KINDS.includes(kindKey) && location.get('release') !== id && (
            <AppLink href={location.to('/releases', { release: id })} className={clsx(BUTTON, 'text-ink')}>
              <Package size={13} aria-hidden />
              Release
            </AppLink>
          )}
          {detail && location.get('focus') !== id && (
            <AppLink href={location.toObject(id)} className={clsx(BUTTON, 'text-ink')}>
              <Waypoints size={13} aria-hidden />
              Focus
            </AppLink>
          )}
          <IconButton
            icon={X}
            label={withKey('Close the inspector', 'closeInspector')}
            onClick={close}
            className="-mr-2"
          />
        </div>
        <div className="flex items-start gap-1">
          <h2 className="min-w-0 text-lg leading-7 font-semibold tracking-tight wrap-break-word">{name}</h2>
          <CopyButton text={name} label="Copy the name" />
          <span className="grow" />
          {detail && <ExplainLink of="selected" />}
        </div>
        {detail?.release && (
          <p className="flex items-center gap-1.5 pb-0.5 text-xs whitespace-nowrap text-muted">
            Deployed by <ReleaseLink node={detail.release} />
          </p>
        )}
      </header>
      {detail === undefined && <Waiting />}
      {detail === null && (
        <Waiting>
          <Notice title="It is not here">It was deleted, never existed, or cannot be seen from this source.</Notice>
        </Waiting>
      )}
      {detail === null && hasHistory && (
        <div className="flex min-h-0 grow flex-col overflow-y-auto border-t">
          <ObjectHistory id={id} />
        </div>
      )}
      {detail && <DetailTabs key={id} detail={detail} />}
    </aside>
  );
}

function DetailTabs({ detail }: { detail: ObjectDetail }): ReactNode {
  const location = useLocation();
  const tabs = TABS.filter(({ applies }) => applies?.(detail) ?? true);
  const current = tabs.find(({ name }) => name === location.get('tab'))?.name ?? 'state';
  return (
    <Tabs.Root
      value={current}
      onValueChange={(tab) => location.go(location.with({ tab: tab === 'state' ? undefined : tab }), { replace: true })}
      className="flex min-h-0 grow flex-col"
    >
      <Tabs.List aria-label="About this object" className="flex shrink-0 flex-wrap border-b px-2">
        {tabs.map(({ name, title, badge }) => (
          <Tabs.Trigger
            key={name}
            value={name}
            className={clsx(
              'flex h-9 shrink-0 items-center justify-center gap-0.5 border-b-2 border-transparent text-xs font-medium text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink',
              tabs.length > ROOMY_TABS ? 'crowded relative grow px-0.5 @max-[26.25rem]:text-2xs' : 'px-2',
            )}
          >
            {title}
            {badge?.(detail)}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {tabs.map(({ name, Content }) => (
        <Tabs.Content
          key={name}
          value={name}
          className="min-h-0 grow flex-col overflow-y-auto -outline-offset-2 data-[state=active]:flex"
        >
          <FieldDescriptions value={detail.descriptions.fields}>
            <Content detail={detail} />
          </FieldDescriptions>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
