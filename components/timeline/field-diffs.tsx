import type { ReactNode } from 'react';
import { SideBySide } from '@/components/ui/side-by-side';
import type { Json } from '@/lib/k8s/json';
import { counted, excerpt, listed } from '@/lib/k8s/text';
import type { ShownField } from '@/lib/k8s/changes/shown-fields';

const MOST_BRIEF = 3;
const LONGEST_BRIEF = 56;

type Props = { fields: ShownField[]; moreFields?: number };

/** A line for each of the first few fields. */
export function BriefFields({ fields, moreFields = 0, most = MOST_BRIEF }: Props & { most?: number }): ReactNode {
  const more = fields.length + moreFields - most;
  return fields.slice(0, most).map(({ field, before, after }, index) => (
    <p key={field} data-field={field} className="font-mono text-2xs leading-[18px] wrap-anywhere">
      <span className="mr-1 text-muted">
        <FieldPath field={field} />
      </span>{' '}
      {before !== undefined && (
        <del className="rounded-xs bg-tint px-1 text-tone no-underline tone-suspended">{brief(before, after)}</del>
      )}
      {before !== undefined && (
        <span className="text-muted"> → {after === undefined && <i className="font-sans">removed</i>}</span>
      )}
      {after !== undefined && (
        <ins className="rounded-xs bg-tint px-1 text-tone no-underline tone-drift">
          {before === undefined && '+ '}
          {brief(after, before)}
        </ins>
      )}
      {more > 0 && index === most - 1 && (
        <span className="ml-2 font-sans whitespace-nowrap text-muted">and {counted(more, 'more field')}</span>
      )}
    </p>
  ));
}

/** A path that wraps at its dots. */
export function FieldPath({ field }: { field: string }): ReactNode {
  return field.split(/(?=\.)/).flatMap((part, index) => [<wbr key={index} />, part]);
}

/** A long value is cut a little before it first differs from the other. */
function brief(value: Json, other: Json | undefined): string {
  const textOf = (each: Json): string => (typeof each === 'string' && each !== '' ? each : JSON.stringify(each));
  const [text, otherText] = [textOf(value), other === undefined ? '' : textOf(other)];
  if (text === otherText && value !== other) return JSON.stringify(value).slice(0, LONGEST_BRIEF);
  return excerpt(text, otherText, LONGEST_BRIEF);
}

export function FullFields({ fields, moreFields }: Props): ReactNode {
  return (
    <div className="space-y-2 py-1">
      {fields.map(({ field, before, after, managers, clipped }) => (
        <div key={field} data-field={field}>
          <p className="mb-1 wrap-anywhere">
            <span className="font-mono">
              <FieldPath field={field} />
            </span>
            <span className="text-muted">
              {managers && ` by ${listed(managers)}`}
              {clipped && ' (only the part that first differs)'}
            </span>
          </p>
          <SideBySide
            before={{ title: 'Before', value: before, otherwise: 'not set' }}
            after={{ title: 'After', value: after, otherwise: 'removed' }}
          />
        </div>
      ))}
      {moreFields !== undefined && <p className="text-muted">and {counted(moreFields, 'more field')}</p>}
    </div>
  );
}
