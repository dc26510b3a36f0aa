'use client';
import { ReactFlowProvider } from '@xyflow/react';
import clsx from 'clsx';
import { CircleCheck, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { FixedMap } from '@/components/live/live-screen';
import { MapBody } from '@/components/map/map-body';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BriefFields } from '@/components/timeline/field-diffs';
import { ChangeLabel } from '@/components/ui/change-label';
import { Panel } from '@/components/ui/panel';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { JsonAnswers } from '@/lib/api/answers';
import { fullName, nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { PreviewChange } from '@/lib/views/preview/plan';
import { verdictOf } from '@/lib/views/preview/verdict';

const MOST_ROWS = 100;

/** `name` must be unique to each preview, since it keys the map. */
export function Outcome({ preview, name }: { preview: JsonAnswers['preview']; name: string }): ReactNode {
  const { introduced, resolved, restarts, changes, unknown, map, unchecked = [], incomplete } = preview;
  const worst = introduced.find(({ severity }) => severity !== 'info')?.severity;
  const doubts = [...unchecked, ...(incomplete === undefined ? [] : [incomplete]), ...unknown];
  return (
    <div className="flex flex-col gap-4 p-5">
      <div>
        <h2 role="status" className="flex items-start gap-2 text-lg leading-6 font-semibold">
          <span className="mt-0.5">
            {worst ? (
              <SeverityIcon severity={worst} size={20} />
            ) : (
              <CircleCheck size={20} aria-hidden className={unchecked.length > 0 ? 'text-muted' : 'text-converged'} />
            )}
          </span>
          {verdictOf(preview)}
        </h2>
        {doubts.map((sentence) => (
          <p key={sentence} className="mt-1 flex gap-2 pl-7 text-xs text-muted wrap-anywhere">
            <EyeOff size={13} aria-hidden className="mt-px shrink-0" />
            {sentence}
          </p>
        ))}
      </div>
      <Rows title="Introduced" items={introduced} row={(finding) => <FindingRow finding={finding} />} />
      {Object.keys(map.cards).length > 1 && (
        <div className="flex h-96 shrink-0 flex-col overflow-hidden rounded-xl border">
          <FixedMap name={name} map={map}>
            <ReactFlowProvider key={name}>
              <MapBody empty={null} />
            </ReactFlowProvider>
          </FixedMap>
        </div>
      )}
      <Rows title="Resolved" items={resolved} row={(finding) => <FindingRow finding={finding} isResolved />} />
      <Rows title="Restarts" items={restarts} row={(id) => <Name id={id} />} />
      <Rows title="Changes" items={changes} row={(change) => <ChangeRow change={change} />} />
    </div>
  );
}

function Rows<T>({
  title,
  items,
  row,
}: {
  title: string;
  items: readonly T[];
  row: (item: T) => ReactNode;
}): ReactNode {
  if (items.length === 0) return null;
  return (
    <Panel title={title} aside={items.length.toLocaleString('en-US')} className="shrink-0">
      <ul className="divide-y">
        {items.slice(0, MOST_ROWS).map((item, index) => (
          <li key={index} className="px-4 py-2">
            {row(item)}
          </li>
        ))}
        {items.length > MOST_ROWS && (
          <li className="px-4 py-2 text-muted">and {(items.length - MOST_ROWS).toLocaleString('en-US')} more</li>
        )}
      </ul>
    </Panel>
  );
}

function FindingRow({
  finding: { rule, severity, message, location },
  isResolved,
}: {
  finding: Finding;
  isResolved?: true;
}): ReactNode {
  return (
    <div data-rule={rule} className="flex items-start gap-2.5">
      {isResolved ? (
        <CircleCheck size={16} aria-hidden className="mt-0.5 shrink-0 text-converged" />
      ) : (
        <SeverityIcon severity={severity} className="mt-0.5" />
      )}
      <p className={clsx('min-w-0 grow wrap-anywhere', isResolved ? 'text-muted' : 'font-medium')}>{message}</p>
      <span className="shrink-0 font-mono text-2xs leading-5 text-muted max-md:hidden">
        {location ? `${location.file}:${location.line}` : rule}
      </span>
    </div>
  );
}

function ChangeRow({
  change: { object, type, fields, values, through, pruned },
}: {
  change: PreviewChange;
}): ReactNode {
  return (
    <>
      <p className="flex flex-wrap items-center gap-x-2">
        <ChangeLabel type={type} />
        {type === 'created' ? (
          <span className="font-medium wrap-anywhere">{fullName(object)}</span>
        ) : (
          <Name id={object} />
        )}
        <span className="text-xs text-muted">
          {pruned ? 'pruned by its release' : through && `with ${nameWithKind(through)}`}
        </span>
      </p>
      <BriefFields fields={values} moreFields={fields.length - values.length} most={6} />
    </>
  );
}

function Name({ id }: { id: ObjectId }): ReactNode {
  return (
    <AppLink href={useLocation().toObject(id)} className="font-medium wrap-anywhere hover:underline">
      {fullName(id)}
    </AppLink>
  );
}
