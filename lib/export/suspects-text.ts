import { fieldLine } from '@/lib/k8s/changes/shown-fields';
import { formatDuration } from '@/lib/k8s/text';
import type { Suspect } from '@/lib/k8s/wire';

const MOST_FIELDS = 5;
const LABEL_WIDTH = 'symptoms  '.length;

/** A line with a label in front, or none without a value. */
export function row(label: string, value: string | undefined): string[] {
  return value ? [`${label.padEnd(LABEL_WIDTH)}${value}`] : [];
}

/** Only the likeliest has its details. */
export function suspectLines(suspects: readonly Suspect[] | undefined, now: number): string[] {
  if (suspects === undefined) return [];
  const [first, ...others] = suspects;
  if (first === undefined) return row('suspect', 'no known change explains it');
  const heading = ({ summary, at }: Suspect): string => `${summary}, ${formatDuration(now - Date.parse(at))} ago`;
  return [
    ...row('suspect', heading(first)),
    ...first.values.slice(0, MOST_FIELDS).flatMap((value) => row('', fieldLine(value, first.fromManagedFields))),
    ...row('why', first.why),
    ...row('undo', first.undo),
    ...others.flatMap((other) => row('or', heading(other))),
  ];
}
