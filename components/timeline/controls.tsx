'use client';
import { Box, PenLine, Shapes, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { Picker } from '@/components/ui/picker';
import { Segments } from '@/components/ui/segments';
import { unique } from '@/lib/k8s/collections';
import { fullName, type ObjectId } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import { CATEGORIES, CATEGORY_TITLES } from '@/lib/k8s/vocabulary';
import { localInputOf, parseTime, type Span } from './times';

type ChoiceProps = {
  param: string;
  label: string;
  icon: LucideIcon;
  all: string;
  values: readonly string[];
  labelOf?: (value: string) => string;
};

function Choice({ param, label, icon, all, values, labelOf = String }: ChoiceProps): ReactNode {
  const location = useLocation();
  const optionOf = (value: string): { value: string; label: string } => ({
    value,
    label: value ? labelOf(value) : all,
  });
  return (
    <Picker
      label={label}
      icon={icon}
      current={optionOf(location.get(param) ?? '')}
      options={unique(['', ...values]).map(optionOf)}
      onPick={(value) => location.go(location.with({ [param]: value || undefined }))}
    />
  );
}

export function Filters({ objects, managers }: { objects: ObjectId[]; managers: string[] }): ReactNode {
  const location = useLocation();
  const titles: Partial<Record<string, string>> = CATEGORY_TITLES;
  return (
    <>
      <Choice
        param="category"
        label="Category"
        icon={Shapes}
        all="All categories"
        values={CATEGORIES}
        labelOf={(category) => titles[category] ?? category}
      />
      <Choice param="object" label="Object" icon={Box} all="All objects" values={objects} labelOf={fullName} />
      <Choice param="manager" label="Manager" icon={PenLine} all="All managers" values={managers} />
      <Segments
        label="Reactions"
        current={location.get('reactions') === 'listed' ? 'listed' : 'folded'}
        segments={[
          {
            key: 'folded',
            content: 'Changes only',
            title: 'Reactions are inside the change that set them off',
            href: location.with({ reactions: undefined }),
          },
          {
            key: 'listed',
            content: 'With reactions',
            title: 'Statuses, pods, endpoints and Events too',
            href: location.with({ reactions: 'listed' }),
          },
        ]}
      />
      <Segments
        label="Events"
        current={location.get('events') ?? 'all'}
        segments={Object.entries({ all: 'All Events', warnings: 'Warnings', none: 'None' }).map(([key, content]) => ({
          key,
          content,
          href: location.with({ events: key === 'all' ? undefined : key }),
        }))}
      />
    </>
  );
}

/** Edits one end of the range, in the browser's zone. It takes effect on Enter, or when the focus leaves. */
export function RangeEnd({ end, span }: { end: keyof Span; span: Span }): ReactNode {
  const location = useLocation();
  const local = localInputOf(span[end]);
  const commit = ({ value, defaultValue }: HTMLInputElement): void => {
    const typed = parseTime(value);
    if (typed === undefined || typed === parseTime(defaultValue)) return;
    const other = end === 'from' ? parseTime(location.get('to')) : span.from;
    const ends = other === undefined ? [typed] : [typed, other].sort((a, b) => a - b);
    location.go(location.with({ last: undefined, from: formatTime(ends[0]), to: formatTime(ends[1]) }));
  };
  return (
    <input
      key={location.with({ at: undefined })}
      ref={(input) => {
        // An open-ended range advances with time, but not while the user is typing in the input.
        if (input && input !== document.activeElement) input.defaultValue = local;
      }}
      type="datetime-local"
      step={1}
      aria-label={end === 'from' ? 'From' : 'To'}
      onBlur={({ currentTarget }) => commit(currentTarget)}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      className="h-7 rounded-md border bg-canvas px-2 text-xs tabular-nums"
    />
  );
}
