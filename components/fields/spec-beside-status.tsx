import clsx from 'clsx';
import { Equal, EqualNot } from 'lucide-react';
import type { ReactNode } from 'react';
import { Section } from '@/components/ui/panel';
import type { Json } from '@/lib/k8s/json';
import type { StatusComparison } from '@/lib/views/comparisons';
import { Described } from './described';
import { FieldPath } from './fields';

export function SpecBesideStatus({ comparisons }: { comparisons: StatusComparison[] }): ReactNode {
  if (comparisons.length === 0) return null;
  return (
    <Section title="Spec beside status">
      <ul className="grid gap-1 @3xl:grid-cols-2">
        {comparisons.map(({ specField, wanted, statusField, observed, isGap }) => {
          const Sign = isGap ? EqualNot : Equal;
          return (
            <li
              key={`${specField} ${statusField}`}
              data-gap={isGap || undefined}
              className={clsx(
                'grid grid-cols-[minmax(0,1fr)_auto_minmax(0,1fr)] gap-2 rounded-md px-2.5 py-1.5 tone-progressing',
                isGap ? 'bg-tint' : 'bg-canvas',
              )}
            >
              <Side field={specField} value={wanted} />
              <Sign
                size={14}
                role="img"
                aria-label={isGap ? 'differs from' : 'equals'}
                className={clsx('self-center', isGap ? 'text-tone' : 'text-muted')}
              />
              <Side field={statusField} value={observed} className={clsx(isGap && 'text-tone')} />
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

function Side({ field, value, className }: { field: string; value: Json; className?: string }): ReactNode {
  return (
    <div className="flex flex-col justify-between font-mono">
      <p className="text-[10px] leading-4 text-muted wrap-anywhere">
        {/* No one field asks for a Ready condition: the spec as a whole implies it. */}
        {field === 'spec' ? (
          'expected'
        ) : (
          <Described field={field}>
            <FieldPath path={field} />
          </Described>
        )}
      </p>
      <p className={clsx('text-xs font-semibold wrap-anywhere', className)}>
        {value === null ? 'none' : typeof value === 'string' ? value : JSON.stringify(value)}
      </p>
    </div>
  );
}
