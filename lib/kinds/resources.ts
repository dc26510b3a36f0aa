import type { Field } from '@/lib/k8s/field';
import { formatCpu, formatMemory, parseQuantity } from '@/lib/k8s/quantity';

/** One entry of a resource list, in the unit that suits the resource's name. */
export function formatResource(name: string, amount: Field): string {
  const value = parseQuantity(amount.value);
  if (value === undefined) return amount.string ?? '0';
  if (/(^|\.)cpu$/.test(name)) return formatCpu(value);
  return /(memory|storage)$|hugepages-/.test(name) ? formatMemory(value) : String(value);
}

/** "cpu 250m, memory 256Mi". */
export function formatResources(list: Field): string {
  return list.keys.map((name) => `${name} ${formatResource(name, list.get(name))}`).join(', ');
}
