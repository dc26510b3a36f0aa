import { unique } from '@/lib/k8s/collections';
import { itemPath, keyPath } from '@/lib/k8s/field';
import { isRecord, type Json } from '@/lib/k8s/json';
import { latestFirst, Ownership } from '@/lib/k8s/managed-fields';
import { printable } from '@/lib/k8s/printable';
import { yamlScalar } from '@/lib/k8s/yaml-scalar';

export type BlamedLine = {
  text: string;
  /** The field that the line holds or opens, as findings spell it. */
  field: string;
  /** The line's latest writer. Identity fields, and fields that the server added to an apply, have none. */
  manager?: string;
  /** Every writer, the latest first: several may own one field. */
  managers?: string[];
  /** The manager's latest write to any field, in RFC 3339. The line was written no later than this. */
  time?: string;
  /** Apply or Update. */
  operation?: string;
  subresource?: string;
};

/** Text that survives a round trip through a YAML literal block. */
const BLOCK_TEXT = /^\S[^]*\S\n?$/;

/** An object's YAML, line by line and without `managedFields`, with the writers of each line. */
export function blamedYaml(object: Json): BlamedLine[] {
  if (!isRecord(object)) return [];
  const { managedFields, ...metadata } = isRecord(object.metadata) ? object.metadata : {};
  const { apiVersion, kind, ...rest } = object;
  const shown = { apiVersion, kind, metadata: undefined, ...rest, ...(isRecord(object.metadata) && { metadata }) };
  return contentOf(shown, Ownership.of(object), '', '');
}

function contentOf(value: Json, ownership: Ownership, field: string, indent: string): BlamedLine[] {
  if (Array.isArray(value)) {
    const keys = ownership.itemKeys ?? (ownership.writers.length === 0 ? ['name'] : []);
    return value.flatMap((item, index) => {
      const [owner, path] = [ownership.item(item), itemPath(field, item, index, keys)];
      const [first, ...others] = contentOf(item, owner, path, `${indent}  `);
      if (first === undefined) return entryOf('-', item, owner, path, indent);
      return [{ ...first, text: `${indent}- ${first.text.slice(indent.length + 2)}` }, ...others];
    });
  }
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) =>
    item === undefined
      ? []
      : entryOf(`${yamlScalar(key)}:`, item, ownership.field(key, field !== ''), keyPath(field, key), indent),
  );
}

function entryOf(lead: string, value: Json, ownership: Ownership, field: string, indent: string): BlamedLine[] {
  const blame = blameOf(ownership);
  const line = (text: string): BlamedLine => ({ text, field, ...blame });
  const content = contentOf(value, ownership, field, `${indent}  `);
  if (content.length > 0) return [line(indent + lead), ...content];
  if (typeof value !== 'string' || !isBlock(value)) return [line(`${indent}${lead} ${yamlScalar(value)}`)];
  const rows = value.replace(/\n$/, '').split('\n');
  return [
    line(`${indent}${lead} ${value.endsWith('\n') ? '|' : '|-'}`),
    ...rows.map((row) => line(row && `${indent}  ${row}`)),
  ];
}

function blameOf({ owners }: Ownership): Omit<BlamedLine, 'text' | 'field'> {
  const writers = latestFirst(owners);
  return writers[0] ? { ...writers[0], managers: unique(writers.map(({ manager }) => manager)) } : {};
}

function isBlock(text: string): boolean {
  const visible = text.replace(/[\n\t]/g, '');
  return text.includes('\n') && BLOCK_TEXT.test(text) && printable(visible) === visible && !/^[ \t]+$/m.test(text);
}
