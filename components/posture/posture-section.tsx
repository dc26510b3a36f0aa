'use client';
import { Check, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePolled } from '@/components/live/use-polled';
import { Waiting } from '@/components/live/waiting';
import { useLocation } from '@/components/navigation/use-location';
import { ClearFilter } from '@/components/ui/filter-input';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import { CONTROLS_CAVEAT } from '@/lib/analysis/posture/controls';
import type { PostureView } from '@/lib/analysis/posture/posture-view';
import { ReachForm } from './reach-form';
import { RuleGroup } from './rule-group';

const REFRESH_MS = 5000;

export function PostureSection(): ReactNode {
  const location = useLocation();
  const includeSystem = location.get('includeSystem') === 'true';
  const params = { namespace: location.namespace, includeSystem: String(includeSystem), q: location.get('q') };
  const { data, error } = usePolled<PostureView>('posture', params, REFRESH_MS);
  return (
    <div className="@container flex grow flex-col overflow-y-auto">
      <div className="mx-auto flex w-full max-w-7xl grow flex-col gap-4 p-5 *:shrink-0">
        <ReachForm />
        <div className="-mb-1 flex flex-wrap items-center justify-between gap-x-4 gap-y-1 px-1 text-xs">
          <p className="text-muted">Safeguards that are weak or absent. {CONTROLS_CAVEAT}</p>
          <label className="flex items-center gap-2 font-medium">
            <input
              type="checkbox"
              checked={includeSystem}
              onChange={({ target }) =>
                location.go(location.with({ includeSystem: target.checked ? 'true' : undefined }))
              }
              className="size-3.5 accent-accent"
            />
            Include Kubernetes&apos; own components
          </label>
        </div>
        {data ? (
          <Findings view={data} failure={error?.message} />
        ) : error ? (
          <Notice title="Posture could not be worked out">{error.message}</Notice>
        ) : (
          <Waiting />
        )}
      </div>
    </div>
  );
}

function Findings({ view: { groups, caveats }, failure }: { view: PostureView; failure?: string }): ReactNode {
  const location = useLocation();
  const found = groups.filter(({ total }) => total > 0);
  const clear = groups.filter(({ total }) => total === 0);
  const isFiltered = location.get('q') !== undefined;
  const remarks = failure === undefined ? caveats : [`This may be out of date: ${failure}`, ...caveats];
  const Mark = caveats.length > 0 ? EyeOff : Check;
  return (
    <>
      {remarks.length > 0 && (
        <ul
          aria-label="Not checked"
          className="space-y-1 rounded-lg bg-tint px-4 py-2 text-xs wrap-anywhere tone-suspended"
        >
          {remarks.map((remark) => (
            <li key={remark}>{remark}</li>
          ))}
        </ul>
      )}
      {found.map((group) => (
        <RuleGroup key={group.rule} group={group} />
      ))}
      {isFiltered && found.length === 0 && <Notice title="No finding matches the filter" action={<ClearFilter />} />}
      {!isFiltered && clear.length > 0 && (
        <Panel title={caveats.length > 0 ? 'None found in what can be seen' : 'None found'}>
          <ul className="grid gap-x-6 gap-y-1.5 px-4 py-3 text-muted @2xl:grid-cols-2">
            {clear.map(({ rule, title, summary }) => (
              <li key={rule} title={summary} className="flex items-center gap-2">
                <Mark size={14} aria-hidden className="shrink-0" />
                {title}
              </li>
            ))}
          </ul>
        </Panel>
      )}
    </>
  );
}
