'use client';
import { Popover } from 'radix-ui';
import { createContext, use, type ReactNode } from 'react';
import { PopoverPanel } from '@/components/ui/floating';
import { fieldPattern, stepsOf } from '@/lib/k8s/field-pattern';
import { own } from '@/lib/k8s/json';
import type { Descriptions } from '@/lib/views/descriptions';
import { FieldPath } from './fields';

export const FieldDescriptions = createContext<Descriptions['fields']>({});

/** A field's name, which opens its schema's description where it has one. */
export function Described({ field, children }: { field: string; children: ReactNode }): ReactNode {
  const pattern = fieldPattern(stepsOf(field));
  const description = own(use(FieldDescriptions), pattern);
  if (description === undefined) return children;
  return (
    <Popover.Root>
      <Popover.Trigger
        title="What this field means"
        className="cursor-help text-left underline decoration-muted decoration-dotted underline-offset-3 select-text hover:text-accent"
      >
        {children}
      </Popover.Trigger>
      <PopoverPanel label={pattern} align="start" className="w-80 space-y-1.5 p-3 text-xs wrap-anywhere">
        <code className="block font-semibold">
          <FieldPath path={pattern} />
        </code>
        <p className="leading-5 whitespace-pre-line">{description}</p>
        <p className="text-2xs text-muted">From the schema in its CustomResourceDefinition.</p>
      </PopoverPanel>
    </Popover.Root>
  );
}
