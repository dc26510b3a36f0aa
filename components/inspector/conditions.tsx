import type { ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { Section } from '@/components/ui/panel';
import type { Field } from '@/lib/k8s/field';

/** Conditions are shown without colour, because whether True is good depends on the condition. */
export function Conditions({ object }: { object: Field }): ReactNode {
  const conditions = object.itemsAt('status', 'conditions');
  if (conditions.length === 0) return null;
  return (
    <Section title="Conditions">
      <ul className="space-y-1.5 text-xs">
        {conditions.map((condition, index) => {
          const { type, status, reason, message } = condition.stringMap;
          const time = condition.get('lastTransitionTime').time;
          return (
            <li key={index}>
              <p className="flex items-baseline gap-2">
                <span className="min-w-0 font-medium wrap-anywhere">{type}</span>
                <span className="rounded bg-sunken px-1 font-mono text-2xs">{status}</span>
                <span title={reason} className="min-w-0 flex-1 truncate text-muted">
                  {reason}
                </span>
                <span className="shrink-0 text-muted">{time !== undefined && <Age time={time} />}</span>
              </p>
              {message && <p className="mt-0.5 text-2xs text-muted wrap-anywhere">{message}</p>}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
