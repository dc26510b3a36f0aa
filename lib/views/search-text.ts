// The searchable text of an object, encoded so that every kind of match is a plain substring search. Search words
// contain no white space, so white space marks where a value starts and ends.
import type { Labels } from '@/lib/k8s/selector';
import type { Summary } from '@/lib/kinds/definition';

export const START = '\r';
export const END = '\n';
/** Between a label's key and its value. */
export const EQUALS = '\t';

export const TEXT_FACETS = ['name', 'ip', 'host', 'image', 'label'] as const;
export type TextFacet = (typeof TEXT_FACETS)[number];

export type Part = string | readonly string[] | Labels | undefined;

/** Siblings share their equal parts, so these can be compared by identity. */
export const PART_OF: Record<TextFacet, (summary: Summary) => Part> = {
  name: ({ name }) => name,
  ip: ({ facts }) => facts.ips,
  host: ({ facts }) => facts.hosts,
  image: ({ facts }) => facts.images,
  label: ({ labels }) => labels,
};

/** Each value as it is shown, and as it is searched. */
export function valuesIn(part: Part): { shown: string; text: string }[] {
  if (part === undefined) return [];
  if (typeof part === 'string') return [{ shown: part, text: START + plain(part) + END }];
  if (isList(part)) return part.map((value) => ({ shown: value, text: START + plain(value) + END }));
  return Object.entries(part).map(([key, value]) => ({
    shown: `${key}=${value}`,
    text: START + plain(key) + EQUALS + plain(value) + END,
  }));
}

function isList(part: Part): part is readonly string[] {
  return Array.isArray(part);
}

function plain(value: string): string {
  return value.toLowerCase().replace(/[\t\r\n]/g, ' ');
}
