'use client';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { WrittenBy } from '@/components/audit/written-by';
import { Accept } from '@/components/decide/accept';
import { AcceptedNote } from '@/components/decide/accepted-note';
import { Described } from '@/components/fields/described';
import { FieldPath } from '@/components/fields/fields';
import { Age } from '@/components/live/age';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { SideBySide } from '@/components/ui/side-by-side';
import type {
  DriftReport,
  FieldDifference,
  FieldDrift,
  IgnoredDifference,
  ShownDifference,
} from '@/lib/analysis/drift/report';
import { RestoreCommand } from './restore';

const WHOLE_OBJECT: Partial<Record<FieldDifference['change'], string>> = {
  absent: 'It is declared, and does not exist in the cluster.',
  undeclared: 'It is in a declared namespace, and no manifest declares it.',
};

const SINCE_BASELINE: typeof WHOLE_OBJECT = {
  absent: 'It was deleted since the baseline.',
  undeclared: 'It was created since the baseline.',
};

export function DriftedField({ drift, report }: { drift: FieldDrift; report: DriftReport }): ReactNode {
  const { id, restore, undo, accepted } = drift;
  const isAbove = report.fields.length > 1 && restore === report.restore;
  return (
    <Difference difference={drift} action={!accepted && <Accept findings={[id]} />}>
      {accepted && <AcceptedNote finding={id} accepted={accepted} />}
      {restore !== undefined && !isAbove && <RestoreCommand label="Restore" command={restore} />}
      {undo && (
        <p className="flex gap-1.5 text-xs text-progressing wrap-anywhere">
          <Undo2 size={13} aria-hidden className="mt-px shrink-0" />
          {undo.reason}
        </p>
      )}
    </Difference>
  );
}

/** A difference that is not reported, with the reason or the rule. */
export function HiddenField({ difference }: { difference: ShownDifference | IgnoredDifference }): ReactNode {
  return (
    <Difference difference={difference}>
      <p className="text-xs text-muted wrap-anywhere">
        {'note' in difference ? difference.note : <Rule {...difference} />}
      </p>
    </Difference>
  );
}

function Rule({ rule, by }: IgnoredDifference): ReactNode {
  const location = useLocation();
  if (by === undefined) return `Ignored by driftmap.yaml: ${JSON.stringify(rule)}`;
  return (
    <>
      Ignored by{' '}
      <AppLink href={location.with({ selected: by.object, tab: 'yaml' })} className="font-medium text-ink underline">
        {by.name}
      </AppLink>
      , whose <code>{by.field}</code> names{' '}
      {rule.field === '' ? 'the whole object' : <code>{rule.field ?? rule.manager}</code>}.
    </>
  );
}

function Difference({
  difference,
  action,
  children,
}: {
  difference: FieldDifference;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { change, field, declared, live, secret, managers, audit, noLaterThan, location, baseline } = difference;
  const isBaseline = baseline !== undefined;
  return (
    <div data-field={field} className="space-y-1.5 px-4 py-3">
      <div className="flex items-baseline gap-3">
        <div className="flex min-w-0 grow flex-wrap items-baseline justify-between gap-x-4 gap-y-0.5 text-xs">
          {field === undefined ? (
            <p>{(isBaseline ? SINCE_BASELINE : WHOLE_OBJECT)[change]}</p>
          ) : (
            <code className="font-semibold wrap-anywhere">
              <Described field={field}>
                <FieldPath path={field} />
              </Described>
            </code>
          )}
          {(field !== undefined || audit || (isBaseline && change === 'undeclared')) && (
            <p className="text-muted wrap-anywhere">
              {field !== undefined ? change : change === 'absent' ? 'deleted' : 'created'}
              {(managers.length > 0 || audit) && ' '}
              <WrittenBy managers={managers} audit={audit} emphasis="font-semibold text-ink" />
              {noLaterThan !== undefined && (
                <>
                  , no later than <Age time={noLaterThan} /> ago
                </>
              )}
              {change === 'removed' && !audit && ' (a removal leaves no manager)'}
            </p>
          )}
        </div>
        {action}
      </div>
      {location && (
        <p className="text-xs text-muted">
          In{' '}
          <code className="wrap-anywhere">
            {location.file}:{location.line}
          </code>
        </p>
      )}
      {secret && <p className="text-xs text-muted">The values are masked, since they may hold a credential.</p>}
      {field !== undefined && !secret && (
        <SideBySide
          before={{
            title: isBaseline ? 'Baseline' : 'Declared',
            value: declared,
            otherwise: isBaseline ? 'absent' : change === 'edited' ? 'not known' : 'not declared',
          }}
          after={{ title: 'Live', value: live, otherwise: 'absent' }}
        />
      )}
      {children}
    </div>
  );
}
