import type { ReactNode } from 'react';
import { Adopt } from '@/components/decide/adopt';
import type { IgnoredDifference, ShownDifference } from '@/lib/analysis/drift/report';
import { counted } from '@/lib/k8s/text';
import type { ObjectDetail } from '@/lib/views/object-detail';
import { Declaration, GitOps, Notices } from './declaration';
import { DriftedField, HiddenField } from './field';
import { RestoreObject } from './restore';

export function DriftTab({ detail: { drift } }: { detail: ObjectDetail }): ReactNode {
  if (drift === undefined) return null;
  const { declaration, fields, shown, ignored, notices, gitOps } = drift;
  const drifted = declaration.type === 'baseline' ? 'Not as in the baseline' : 'Not as declared';
  return (
    <div className="divide-y">
      <div className="space-y-2 px-4 py-3">
        <div>
          <p className="text-base font-semibold">
            {fields.length > 0 ? drifted : declaration.type === 'none' ? 'No hand edits found' : 'No drift found'}
          </p>
          <p className="text-xs text-muted">
            <Declaration source={declaration} />
          </p>
        </div>
        {gitOps && <GitOps status={gitOps} />}
        <Notices notices={notices} />
      </div>
      <RestoreObject report={drift} />
      <Adopt report={drift} />
      {fields.map((field) => (
        <DriftedField key={field.id} drift={field} report={drift} />
      ))}
      <Folded title={`${counted(shown.length, 'other difference')}, not drift`} differences={shown} />
      <Folded title={`${counted(ignored.length, 'field')} hidden by ignore rules`} differences={ignored} />
    </div>
  );
}

function Folded({
  title,
  differences,
}: {
  title: string;
  differences: (ShownDifference | IgnoredDifference)[];
}): ReactNode {
  if (differences.length === 0) return null;
  return (
    <details>
      <summary className="px-4 py-2.5 text-xs font-medium text-muted hover:text-ink">{title}</summary>
      {differences.map((difference) => (
        <HiddenField key={difference.field} difference={difference} />
      ))}
    </details>
  );
}
