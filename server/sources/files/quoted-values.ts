// Numbers and booleans that a person or a converter has quoted, which rules would read as unset.
import { kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Steps } from '@/server/platform/text/line-finder';

type Unquoted = { steps: Steps; meant: number | boolean };
type FieldNames = { numbers: RegExp; booleans?: RegExp };

const anyOf = (...names: string[]): RegExp => new RegExp(`^(${names.join(' ').replaceAll(' ', '|')})$`);

const BUILT_IN_VERSION = /^((apps|batch|autoscaling|policy|(networking|discovery|events)\.k8s\.io)\/)?v\d\w*$/;
const COUNTS = String.raw`replicas \w+Replicas ready number[A-Z]\w+ \w+NumberScheduled`;
const BUILT_IN: FieldNames = {
  numbers: anyOf(
    COUNTS,
    String.raw`parallelism completions partition port number \w+(Port|Seconds|Threshold|Limit(?<!sizeLimit))`,
    String.raw`active succeeded failed exitCode count \w+(Count|Healthy|Utilization) expectedPods disruptionsAllowed`,
  ),
  booleans: anyOf(
    'optional paused suspend privileged readOnly runAsNonRoot hostNetwork unschedulable',
    'ready started serving terminating',
  ),
};
/** Custom kinds have schemas of their own, in which any other field may be text. */
const CUSTOM: FieldNames = { numbers: anyOf(COUNTS, 'instances readyInstances') };
/** String maps whose keys are chosen by the user. */
const FREE_FORM = anyOf(
  'metadata selector matchLabels nodeSelector volumeAttributes options data stringData binaryData',
  'hard used resources capacity allocatable',
);

/** Unquotes the values in place, and returns their paths. */
export function unquoteValues(object: KubeObject, catalog: KindCatalog): Unquoted[] {
  const { apiVersion, kind } = object;
  if (BUILT_IN_VERSION.test(apiVersion) && catalog.find(kindKeyOf(apiVersion, kind)))
    return unquote(object, [], BUILT_IN);
  const inStatus = unquote(object.status, ['status'], CUSTOM);
  // Quoted counts in the status show that the whole object went through a converter.
  return inStatus.length > 0 ? [...unquote(object.spec, ['spec'], CUSTOM), ...inStatus] : [];
}

function unquote(value: Json | undefined, steps: Steps, names: FieldNames): Unquoted[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unquote(item, [...steps, index], names));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (typeof inner !== 'string') return FREE_FORM.test(key) ? [] : unquote(inner, [...steps, key], names);
    const meant = meantValue(key, inner, names);
    if (meant === undefined) return [];
    value[key] = meant;
    return [{ steps: [...steps, key], meant }];
  });
}

function meantValue(key: string, text: string, { numbers, booleans }: FieldNames): number | boolean | undefined {
  if (/^\d+$/.test(text) && numbers.test(key)) return Number(text);
  if (/^(true|false)$/i.test(text) && booleans?.test(key)) return text.toLowerCase() === 'true';
  return undefined;
}
