import type { Field } from '@/lib/k8s/field';

const STEP = /(?:^|\.)([\w-]+)|\["([^"]+)"\]|\['([^']+)'\]|\[\*?\]/y;

/** The keys in `spec.users[].secret` or `metadata.annotations["example.com/db"]`; undefined if it is no path. */
export function parsePath(text: string): string[] | undefined {
  const keys: string[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const step = STEP.exec(text);
    if (step === null) return undefined;
    const key = step[1] ?? step[2] ?? step[3];
    if (key !== undefined) keys.push(key);
  }
  return keys.length > 0 ? keys : undefined;
}

/** The values at a path. Every item of a list on the way is followed, whether or not the path marks it with `[]`. */
export function fieldsAt(object: Field, keys: readonly string[]): Field[] {
  const step = (fields: Field[], key: string): Field[] =>
    fields.map((field) => field.get(key)).flatMap((field) => (Array.isArray(field.value) ? field.items() : [field]));
  return keys.reduce(step, [object]).filter(({ exists }) => exists);
}
