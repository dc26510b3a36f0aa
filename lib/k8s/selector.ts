import type { Field } from './field';
import { own } from './json';

export type Labels = Readonly<Record<string, string>>;
type Requirement = { key: string; operator: string; values: readonly string[] };
/** Every requirement must hold, so the empty selector matches everything. */
export type Selector = readonly Requirement[];

/** A plain map of labels, as Services and ReplicationControllers have. */
export function equalitySelector(labels: Labels): Selector {
  return Object.entries(labels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
}

/** A LabelSelector: `matchLabels` ANDed with `matchExpressions`. The caller decides what an absent one means. */
export function labelSelector(field: Field): Selector {
  const expressions = field.itemsAt('matchExpressions').map((item) => ({
    key: item.get('key').string ?? '',
    operator: item.get('operator').string ?? '',
    values: item.get('values').strings,
  }));
  return [...equalitySelector(field.get('matchLabels').stringMap), ...expressions];
}

export function matches(selector: Selector, labels: Labels): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = own(labels, key);
    switch (operator) {
      case 'In':
        return value !== undefined && values.includes(value);
      case 'NotIn':
        return value === undefined || !values.includes(value);
      case 'Exists':
        return value !== undefined;
      case 'DoesNotExist':
        return value === undefined;
      default:
        return false;
    }
  });
}

export function labelPairs(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** The `key=value` pairs that every match must carry, by which indexes narrow a search. */
export function requiredPairs(selector: Selector): string[] {
  return selector.flatMap(({ key, operator, values }) =>
    operator === 'In' && values.length === 1 ? [`${key}=${values.join()}`] : [],
  );
}

/** The inverse of `formatSelector`. Undefined for text that is no selector. */
export function parseSelector(text: string): Selector | undefined {
  const terms = text.split(/,(?![^(]*\))/).filter((term) => term.trim() !== '');
  const requirements = terms.flatMap((term): Requirement[] => {
    const [, not, key, sign, value = '', set, values = ''] =
      /^(!?)([\w./-]+)(?: *(==?|!=) *([\w.-]*)| +(in|notin) *\(([^()]*)\))?$/.exec(term.trim()) ?? [];
    if (key === undefined || (not && (sign ?? set))) return [];
    if (sign) return [{ key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] }];
    if (set)
      return [{ key, operator: set === 'in' ? 'In' : 'NotIn', values: values.split(',').map((each) => each.trim()) }];
    return [{ key, operator: not ? 'DoesNotExist' : 'Exists', values: [] }];
  });
  return requirements.length === terms.length ? requirements : undefined;
}

/** The selector as kubectl's `-l` takes it. */
export function formatSelector(selector: Selector): string {
  const format = ({ key, operator, values }: Requirement): string => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values.join()}`;
    return `${key} ${operator.toLowerCase()} (${values.join()})`;
  };
  return selector.map(format).join(',');
}
