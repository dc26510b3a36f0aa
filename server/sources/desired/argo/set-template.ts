// An ApplicationSet's two template syntaxes, as far as they insert parameters: `{{path.basename}}` and `{{.path.basename}}`.
import { isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import { NotComparable } from '@/server/sources/desired/render/errors';
import { entriesOf, valueAt } from '@/server/sources/desired/render/written';

const TAG = /\{\{(.*?)\}\}/gs;
const FIELD = /^(?:index\s+)?(\.[\w.]*)((?:\s+(?:\d+|"[^"]*"))*)$/;
const FUNCTIONS: Record<string, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  normalize: normalized,
};

/** Argo CD's `normalize`, which makes a valid DNS name. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z\d.-]/g, '-')
    .replace(/^[.-]+|[.-]+$/g, '');
}

/** Substitutes parameters in every key and string, except under the key `kept`. */
export function filledIn(
  template: Json | undefined,
  parameters: JsonObject,
  isGoTemplate: boolean,
  kept?: string,
): Json | undefined {
  const fill = (text: string): string =>
    text.replace(TAG, (tag, action: string) =>
      isGoTemplate ? evaluated(action.trim(), parameters) : (flatValue(parameters, action.trim()) ?? tag),
    );
  const visit = (value: Json | undefined): Json | undefined => {
    if (Array.isArray(value)) return value.map((item) => visit(item) ?? null);
    if (!isRecord(value)) return typeof value === 'string' ? fill(value) : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [fill(key), key === kept ? item : visit(item)]),
    );
  };
  return visit(template);
}

/** Without Go templates, a nested parameter's name is its keys joined with dots. */
function flatValue(value: Json | undefined, name: string): string | undefined {
  const texts = entriesOf(value).map(([key, item]) => {
    if (String(key) === name) return textOf(item);
    return name.startsWith(`${key}.`) ? flatValue(item, name.slice(`${key}.`.length)) : undefined;
  });
  return texts.find((text) => text !== undefined);
}

function evaluated(action: string, parameters: JsonObject): string {
  const [head = '', ...pipeline] = action.split('|').map((part) => part.trim());
  const [, path, indexes = ''] = FIELD.exec(head) ?? [];
  const steps = [...(path?.match(/\w+/g) ?? []), ...(indexes.match(/\d+|"[^"]*"/g) ?? [])];
  const value =
    path === undefined
      ? undefined
      : valueAt(
          parameters,
          steps.map((step) => step.replaceAll('"', '')),
        );
  const text = pipeline.reduce(
    (input, name) => (input === undefined ? input : own(FUNCTIONS, name)?.(input)),
    textOf(value),
  );
  if (text === undefined) throw new NotComparable('its template does more than insert parameters');
  return text;
}

function textOf(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}
