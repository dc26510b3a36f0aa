import { counted } from '@/lib/k8s/text';
import type { DetailSection } from './definition';

/** The parts of a card's line or an edge's note that are there: "ClusterIP · 80, 443". */
export function dotted(...parts: (string | false | undefined)[]): string | undefined {
  return parts.filter(Boolean).join(' · ') || undefined;
}

/** "2/3 ready". A surge or scale-down can have more pods than desired, where a fraction would look like a fault. */
export function readyLine(ready: number, wanted: number, noun?: string): string {
  const total = noun === undefined ? wanted : counted(wanted, noun);
  return ready > wanted ? `${total} wanted, ${ready} ready` : `${ready}/${total} ready`;
}

/** A section of the inspector, or none when it would be empty. */
export function section(title: string, rows: DetailSection['rows']): DetailSection[] {
  return rows.length > 0 ? [{ title, rows }] : [];
}

/** A row of a section, or none when it has no value. */
export function row(label: string, value: string | undefined): DetailSection['rows'] {
  return value ? [{ label, value }] : [];
}

/** A row for each label that has a value. */
export function rowsOf(values: Record<string, string | undefined>): DetailSection['rows'] {
  return Object.entries(values).flatMap(([label, value]) => row(label, value));
}
