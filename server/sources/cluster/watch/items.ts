import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import type { Redacted } from '@/server/sources/source';
import { readList, type Item, type ListText } from './list-text';

export type ItemType = { apiVersion: string; kind: string };
/** `json` is the object's text, where that is at hand. */
export type Received = { object: KubeObject; json?: string; redacted?: Redacted };

/** How the JSON of each object of this type begins. */
export function headOf({ apiVersion, kind }: ItemType): string {
  return `${JSON.stringify({ apiVersion, kind }).slice(0, -1)},`;
}

/** Reads one page of a list, and leaves out the items that are not objects. */
export function readPage(bytes: Buffer, type: ItemType): Omit<ListText, 'items'> & { items: Iterable<Received> } {
  const list = readList(bytes, headOf(type));
  function* identifyAll(): Generator<Received> {
    for (const item of list.items) {
      const received = identify(item, type);
      if (received) yield received;
    }
  }
  return { ...list, items: { [Symbol.iterator]: identifyAll } };
}

/** List items carry no kind or apiVersion. */
export function identify({ value, json }: Item, type: ItemType): Received | undefined {
  if (!isRecord(value) || !isRecord(value.metadata)) return undefined;
  const { name, namespace = '', uid = '', resourceVersion = '' } = value.metadata;
  if (!name || ![name, namespace, uid, resourceVersion].every((each) => typeof each === 'string')) return undefined;
  if (value.apiVersion === type.apiVersion && value.kind === type.kind) return { object: value as KubeObject, json };
  return { object: Object.assign({ ...type }, value, type) as KubeObject };
}
