import { isNamespaceName, kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Steps } from '@/server/platform/text/line-finder';

/** Something in a manifest that an API server would refuse, though the object can still be shown. */
export type Slip = { steps: Steps; cause: string };

/** Custom kinds have schemas of their own, in which any of these fields may be text. */
const BUILT_IN_VERSION = /^((apps|batch|autoscaling|policy|networking\.k8s\.io)\/)?v\d\w*$/;
const NUMBER_FIELD =
  /^(replicas|parallelism|completions|partition|port|number|\w+(Replicas|Port|Seconds|Threshold|Limit(?<!sizeLimit)))$/;
const BOOLEAN_FIELD = /^(optional|paused|suspend|privileged|readOnly|runAsNonRoot|hostNetwork|unschedulable)$/;
/** Maps of text, whose keys are the user's own. */
const FREE_FORM = /^(metadata|selector|matchLabels|nodeSelector|volumeAttributes|options|hard|resources)$/;

/** Finds the slips in a manifest. A quoted number or boolean, which would read as unset, is put right in place. */
export function mendSlips(object: KubeObject, catalog: KindCatalog): Slip[] {
  const { apiVersion, kind, metadata } = object;
  if (metadata.resourceVersion !== undefined) return [];
  const isBuiltIn = BUILT_IN_VERSION.test(apiVersion) && catalog.find(kindKeyOf(apiVersion, kind)) !== undefined;
  const slips = isBuiltIn ? unquote(object.spec, ['spec']) : [];
  if (metadata.namespace && !isNamespaceName(metadata.namespace)) {
    const cause = 'metadata.namespace is not a valid name, which has only a to z, digits and hyphens';
    slips.unshift({ steps: ['metadata', 'namespace'], cause });
  }
  return slips;
}

function unquote(value: Json | undefined, steps: Steps): Slip[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unquote(item, [...steps, index]));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (typeof inner !== 'string') return FREE_FORM.test(key) ? [] : unquote(inner, [...steps, key]);
    const meant = meantValue(key, inner);
    if (meant === undefined) return [];
    value[key] = meant;
    return [{ steps: [...steps, key], cause: `${key} must be a ${typeof meant}; remove its quotes` }];
  });
}

function meantValue(key: string, text: string): number | boolean | undefined {
  if (NUMBER_FIELD.test(key) && /^\d+$/.test(text)) return Number(text);
  if (BOOLEAN_FIELD.test(key) && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return undefined;
}
