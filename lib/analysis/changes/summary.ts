import type { FieldChange } from '@/lib/k8s/changes/field-changes';
import { lastKey } from '@/lib/k8s/field';
import { nameWithKind } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { Change } from './change';

/** "kubectl-edit removed key mode from ConfigMap settings". The summary holds no value that could be a credential. */
export function summaryOf(
  { object, type, heldIn }: Pick<Change, 'object' | 'type' | 'heldIn'>,
  fields: readonly FieldChange[],
  author: string,
): string {
  const name = nameWithKind(object);
  const [first, ...others] = fields;
  const told = (verb: string, what: string, rest = ''): string =>
    author === '' ? `${what} was ${verb}${rest}` : `${author} ${verb} ${what}${rest}`;
  if (type !== 'changed') return told(type === 'created' && first ? 'replaced' : type, name);
  if (first === undefined) return told('changed', name);
  const { field, before, after } = first;
  if (field === 'spec.replicas' && typeof after === 'number') return told('scaled', name, ` to ${after}`);
  if (field === 'spec.unschedulable' && after === true) return told('cordoned', name);
  if (field.endsWith('/restartedAt"]')) return told('restarted', name);
  const more = others.length > 0 ? `, and ${counted(others.length, 'more field')}` : '';
  if (field.endsWith('.image') && typeof after === 'string')
    return told('set', `the image of ${name}`, ` to ${after}${more}`);
  if (heldIn === 'managedFields') return told('set', `${labelOf(field)} of ${name}`, more);
  if (after === undefined) return told('removed', labelOf(field), ` from ${name}${more}`);
  return before === undefined
    ? told('added', labelOf(field), ` to ${name}${more}`)
    : told('changed', `${labelOf(field)} of ${name}`, more);
}

/** A short name for a field, without the path down to the pod's container. */
function labelOf(field: string): string {
  if (/^(data|binaryData)\b/.test(field)) return `key ${lastKey(field)}`;
  const map = /(?:^|\.)metadata\.(label|annotation)s\b/.exec(field)?.[1];
  if (map !== undefined) return `${field.startsWith('metadata') ? '' : 'pod '}${map} ${lastKey(field)}`;
  const short = field.replace(/^spec\.((jobTemplate\.spec\.)?template\.spec\.)?(containers\[[^\]]*]\.)?/, '');
  return short.replace(/^env\[name=([^\]]+)](\.value)?$/, 'variable $1');
}
