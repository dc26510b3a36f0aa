// Makes random edits, and checks whether a finding names one. Shares no code with the drift comparison under test.
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';

export type Steps = (string | number)[];
type Random = <T>(choices: readonly T[]) => T | undefined;

/** `steps` is the path of the edited field. A removal has no manager. */
export type Edit = {
  args: string[];
  steps: Steps;
  manager?: string;
  isAddition?: true;
  /** The same edit of a manifest, where `args` cannot be run with `--local`. */
  localArgs?: string[];
  /** For an edit that gives several findings: each of these paths must have one, and no other path may. */
  places?: Steps[];
};

const MOST_AT_ONCE = 4;
/** Editing what identifies a list item makes it another item, which is rightly two findings. */
const ITEM_KEYS = new Set(['name', 'port', 'containerPort', 'protocol', 'mountPath']);
const CONTAINERS = ['spec', 'template', 'spec', 'containers'];

export function seeded(seed: number): Random {
  let state = seed;
  return (choices) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)];
  };
}

/** Each gives an edit of the declared object, if there is one of its type to make. */
export const EDITS: Record<string, (object: KubeObject, pick: Random) => Edit | undefined> = {
  scale(object, pick) {
    if (object.kind !== 'Deployment') return undefined;
    const replicas = new Field(object).get('spec', 'replicas').number;
    const value = (replicas ?? 1) + (pick([1, 2]) ?? 1);
    return {
      args: ['scale', `--replicas=${value}`],
      localArgs: jsonPatch({ op: 'add', path: '/spec/replicas', value }),
      steps: ['spec', 'replicas'],
      manager: 'kubectl',
      ...(replicas === undefined && { isAddition: true }),
    };
  },
  'set image'(object, pick) {
    const [index, container] =
      pick([
        ...new Field(object)
          .get(...CONTAINERS)
          .items()
          .entries(),
      ]) ?? [];
    if (index === undefined) return undefined;
    const args = ['set', 'image', `${container?.get('name').string ?? ''}=example.com/edited:1`];
    return { args, steps: [...CONTAINERS, index, 'image'], manager: 'kubectl-set' };
  },
  patch(object, pick) {
    const [steps, value] = pick(partsOf(object).filter(([, part]) => typeof part !== 'object')) ?? [];
    if (steps === undefined) return undefined;
    return { args: jsonPatch(replacement(steps, value)), steps: fieldAt(steps), manager: 'kubectl-patch' };
  },
  label(object, pick) {
    const key = pick([...new Field(object).get('metadata', 'labels').keys.slice(0, 1), 'example.com/edited']) ?? '';
    const edit = {
      args: ['label', `${key}=by-hand`, '--overwrite'],
      steps: ['metadata', 'labels', key],
      manager: 'kubectl-label',
    };
    return key === 'example.com/edited' ? { ...edit, isAddition: true } : edit;
  },
  remove(object, pick) {
    const [steps] =
      pick(
        partsOf(object).filter(
          ([path, part]) => path.length > 1 && (isRecord(part) || typeof path.at(-1) === 'string'),
        ),
      ) ?? [];
    return steps && { args: jsonPatch({ op: 'remove', path: pointerOf(steps) }), steps };
  },
  'list key'(object, pick) {
    const keys = keysOf(object);
    const [steps, value] = pick(keys) ?? [];
    if (steps === undefined) return undefined;
    // A volume can only be renamed together with its mounts.
    const isVolume = (path: Steps): boolean => /^volume(s|Mounts)$/.test(String(path.at(-3))) && path.at(-1) === 'name';
    const edited = keys.filter(([path, key]) => path === steps || (isVolume(steps) && isVolume(path) && key === value));
    const places = edited.map(([path]) => path.slice(0, -2));
    return { args: jsonPatch(...edited.map((key) => replacement(...key))), steps, places };
  },
  several(object, pick) {
    const values = [...partsOf(object).filter(([, part]) => typeof part !== 'object'), ...keysOf(object)];
    const edited = unique(Array.from({ length: MOST_AT_ONCE }, () => pick(values) ?? [])).filter(
      (each) => each.length === 2,
    );
    if (edited.length < 2) return undefined;
    const places = edited.map(([path]) => (ITEM_KEYS.has(String(path.at(-1))) ? path.slice(0, -2) : fieldAt(path)));
    return { args: jsonPatch(...edited.map(([path, value]) => replacement(path, value))), steps: [], places };
  },
};

export function replacement(steps: Steps, value: Json | undefined): Json {
  const edited =
    typeof value === 'string'
      ? value.replace(/^(\d+)|$/, (_, digits?: string) => (digits ? `${digits}1` : 'x'))
      : typeof value === 'number'
        ? value + 1
        : !value;
  return { op: 'replace', path: pointerOf(steps), value: edited };
}

/** A list of plain values is one field. */
export function fieldAt(steps: Steps): Steps {
  return typeof steps.at(-1) === 'number' ? steps.slice(0, -1) : steps;
}

/** The fields that identify list items. */
function keysOf(object: KubeObject): [Steps, Json][] {
  return partsOf(object).flatMap(([steps, part]) => {
    const items = Array.isArray(part) ? [...part.entries()] : [];
    return items.flatMap(([index, item]) =>
      Object.entries(isRecord(item) ? item : {}).flatMap(([key, value]): [Steps, Json][] =>
        ITEM_KEYS.has(key) && value && typeof value !== 'object' ? [[[...steps, index, key], value]] : [],
      ),
    );
  });
}

/** Resolves a finding's field, such as `containers[name=app]`, to keys and indexes in the declared object. */
export function stepsOf(field: string, declared: KubeObject): Steps {
  const steps: Steps = [];
  let at = new Field(declared);
  for (const [, plain, quoted, item = ''] of field.matchAll(/\.?([\w-]+)|\[("(?:[^"\\]|\\.)*")]|\[([^\]]*)]/g)) {
    const key = quoted === undefined ? plain : (JSON.parse(quoted) as string);
    const pairs = item.split(',').map((pair) => pair.split(/=(.*)/));
    const isMeant = (candidate: Field): boolean =>
      pairs.every(([name = '', value]) => (candidate.stringMap[name] ?? (name === 'protocol' ? 'TCP' : '')) === value);
    const step = key ?? (/^\d+$/.test(item) ? Number(item) : at.items().findIndex(isMeant));
    steps.push(step);
    at = typeof step === 'string' ? at.get(step) : (at.items()[step] ?? new Field(undefined));
  }
  return steps;
}

export function pointerOf(steps: Steps): string {
  return steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function jsonPatch(...operations: Json[]): string[] {
  return ['patch', '--type=json', '-p', JSON.stringify(operations)];
}

/** Every declared field, except the object's identity and empty values, whose absence is not drift. */
export function partsOf({ apiVersion, kind, status, metadata, ...content }: KubeObject): [Steps, Json][] {
  const walk = (value: Json | undefined, steps: Steps): [Steps, Json][] => {
    if (!value || ITEM_KEYS.has(String(steps.at(-1)))) return [];
    if (typeof value !== 'object') return [[steps, value]];
    const inner = Object.entries(value).flatMap(([key, item]) =>
      walk(item, [...steps, Array.isArray(value) ? Number(key) : key]),
    );
    return inner.length > 0 ? [[steps, value], ...inner] : [];
  };
  return walk({ ...content, metadata: { labels: metadata.labels } }, []);
}
