import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { LIMIT_RANGE, NAMESPACE, RESOURCE_QUOTA } from '@/lib/k8s/kind-keys';
import { parseQuantity } from '@/lib/k8s/quantity';
import { counted, listed } from '@/lib/k8s/text';
import { section } from '@/lib/kinds/card-text';
import { awaitingController, quantityGap, STALE } from '@/lib/kinds/conditions';
import type { DetailSection, KindDefinition, Relationship } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { formatResource, formatResources } from '@/lib/kinds/resources';
import { clusterName } from '@/lib/kinds/targets';

const GOVERNS_NAMESPACE: Relationship = clusterName('governs', NAMESPACE, 'metadata.namespace', { optional: true });

type Usage = { resource: string; text: string; share: number };

export const resourceQuota: KindDefinition = {
  key: RESOURCE_QUOTA,
  category: 'infrastructure',
  namespaced: true,
  shortNames: ['quota'],
  role: 'policy',
  relationships: [GOVERNS_NAMESPACE],
  health: healthOfQuota,
  describe: (object) => {
    const usage = usageOf(object);
    const [fullest] = usage.toSorted((a, b) => b.share - a.share);
    if (fullest === undefined || !object.get('status', 'used').exists) return counted(usage.length, 'limit');
    return `${fullest.resource} ${fullest.text}`;
  },
  details: ({ id }, ctx) => section('Used against hard', usageRows(ctx.body(id))),
};

export function usageRows(quota: Field): DetailSection['rows'] {
  return usageOf(quota).map(({ resource, text, share }) => ({
    label: resource,
    value: share >= 1 ? `${text} (full)` : text,
  }));
}

function usageOf(object: Field): Usage[] {
  const limits = object.get('spec', 'hard');
  return limits.keys.map((resource) => {
    const [used, hard] = [object.get('status', 'used', resource), limits.get(resource)];
    const limit = parseQuantity(hard.value);
    // A hard limit of zero forbids the resource, and does not count as exhausted.
    const share = limit ? (parseQuantity(used.value) ?? 0) / limit : 0;
    const most = formatResource(resource, hard);
    return { resource, share, text: used.exists ? `${formatResource(resource, used)} of ${most}` : `at most ${most}` };
  });
}

/** A full quota is not a fault. The workload whose pods it rejects is marked degraded instead. */
function healthOfQuota(object: Field): Health {
  const [wanted, enforced] = [object.get('spec', 'hard'), object.get('status', 'hard')];
  if (wanted.keys.length > 0 && !enforced.exists) return awaitingController(object);
  const gaps = wanted.keys.flatMap((resource) => quantityGap(wanted.get(resource), enforced.get(resource)));
  if (gaps.length === 0) return { state: 'converged' };
  return { state: 'progressing', reason: STALE, detail: 'The new limits are not yet enforced.', gaps };
}

const LIMIT_LABELS = {
  min: 'minimum',
  max: 'maximum',
  defaultRequest: 'default request',
  default: 'default limit',
  maxLimitRequestRatio: 'limit to request ratio',
};

export const limitRange: KindDefinition = {
  key: LIMIT_RANGE,
  category: 'infrastructure',
  namespaced: true,
  shortNames: ['limits'],
  role: 'policy',
  relationships: [GOVERNS_NAMESPACE],
  describe: (object) => {
    const types = object.itemsAt('spec', 'limits').flatMap((item) => item.get('type').string ?? []);
    return types.length > 0 ? `Limits each ${listed(unique(types))}` : 'No limits';
  },
  details: ({ id }, ctx) => {
    const rows = ctx
      .body(id)
      .itemsAt('spec', 'limits')
      .flatMap((item) =>
        Object.entries(LIMIT_LABELS)
          .filter(([key]) => item.get(key).exists)
          .map(([key, label]) => ({
            label: `${item.get('type').string ?? 'Any'} ${label}`,
            value: formatResources(item.get(key)),
          })),
      );
    return [{ title: 'Limits', rows }];
  },
};
