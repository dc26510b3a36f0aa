// The columns that a CRD tells `kubectl get` to show. They name the fields that its author thinks matter.
import type { Field } from '@/lib/k8s/field';
import { compileJsonPath } from '@/lib/k8s/json-path';

export type PrinterColumn = {
  name: string;
  path: string;
  /** kubectl shows it only with `-o wide`. */
  isWide: boolean;
  /** It holds a number, a boolean or a condition's status. */
  isShort: boolean;
};

const LONGEST_CELL = 200;

/** Those of the stored version. Before Kubernetes 1.16 one list served all versions. */
export function printerColumnsOf(crd: Field): PrinterColumn[] {
  const spec = crd.get('spec');
  const stored = spec.itemsAt('versions').filter((version) => version.get('storage').isTrue);
  return [...stored, spec]
    .flatMap((holder) => holder.itemsAt('additionalPrinterColumns'))
    .flatMap((column): PrinterColumn[] => {
      const [name, path] = [column.get('name').string, column.get('jsonPath').string ?? column.get('JSONPath').string];
      if (name === undefined || path === undefined || path === '.metadata.creationTimestamp') return [];
      const isShort = /^(integer|number|boolean)$/.test(column.get('type').string ?? '') || path.endsWith(')].status');
      return [{ name, path, isShort, isWide: Boolean(column.get('priority').number) }];
    });
}

/** A reader of a column's text. Like the API server, it takes the first value that the path finds. */
export function cellReader({ path }: PrinterColumn): (object: Field) => string {
  const read = compileJsonPath(path);
  return (object) => {
    const [field] = read(object);
    const items = Array.isArray(field?.value) ? field.items() : [field];
    const texts = items.map((item) => (typeof item?.value === 'object' ? JSON.stringify(item.value) : item?.value));
    return texts.join(', ').slice(0, LONGEST_CELL);
  };
}
