import { Field } from '@/lib/k8s/field';
import type { KindKey, ObjectId } from '@/lib/k8s/identity';
import { cellReader } from '@/lib/kinds/printer-columns';
import { crdOf } from '@/lib/store/kind-names';
import type { Topology } from '@/lib/store/topology';

/** More would leave none of them wide enough to read. */
const MOST_COLUMNS = 6;

export type CustomColumn = { name: string; /** Its cells need little room. */ isShort: boolean };

/** The columns that `kubectl get` shows for a custom kind, and a reader of one object's cells. */
export function customColumns(
  topology: Topology,
  kind: KindKey,
): { columns: CustomColumn[]; cellsOf: (id: ObjectId) => string[] } | undefined {
  const shown = (crdOf(topology, kind)?.facts.printerColumns ?? [])
    .filter(({ isWide }) => !isWide)
    .slice(0, MOST_COLUMNS);
  if (shown.length === 0) return undefined;
  const readers = shown.map(cellReader);
  return {
    columns: shown.map(({ name, isShort }) => ({ name, isShort })),
    cellsOf: (id) => {
      const object = new Field(topology.body(id));
      return readers.map((read) => read(object));
    },
  };
}
