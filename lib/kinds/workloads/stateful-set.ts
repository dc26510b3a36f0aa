import type { Field } from '@/lib/k8s/field';
import { CLAIM, SERVICE, STATEFUL_SET, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import { fieldGap } from '@/lib/kinds/conditions';
import type { KindDefinition, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { localName } from '@/lib/kinds/targets';
import { healthByPods } from './by-pods';
import { healthOfCounts, replicaCounts, REPLICATED, ROLLING_OUT, unobserved } from './replicas';
import { SPEC_TEMPLATE } from './template/template';
import { claimTemplateClass } from './template/volumes';

export const statefulSet: KindDefinition = {
  ...REPLICATED,
  key: STATEFUL_SET,
  shortNames: ['sts'],
  relationships: [
    ...SPEC_TEMPLATE.relationships,
    // Many charts fill in the name and make no Service: the pods then only lack DNS names of their own.
    localName('uses', SERVICE, 'spec.serviceName', { optional: true, note: 'pod DNS names' }),
    {
      type: 'uses',
      to: [STORAGE_CLASS],
      declaredBy: '`spec.volumeClaimTemplates[].spec.storageClassName`',
      declared: (object) => object.itemsAt('spec', 'volumeClaimTemplates').flatMap(claimTemplateClass),
    },
    { type: 'defines', to: [CLAIM], declaredBy: '`spec.volumeClaimTemplates`', computed: claimsFromTemplates },
  ],
  health: (object) => unobserved(object) ?? health(object),
  healthInContext: healthByPods,
};

/** Claims are named `TEMPLATE-SET-ORDINAL`, and stay after a scale-down. */
function claimsFromTemplates({ id, name, namespace }: Summary, ctx: RuleContext): NamedTarget[] {
  const templates = ctx.body(id).itemsAt('spec', 'volumeClaimTemplates');
  return templates.flatMap((template) => {
    const prefix = `${template.get('metadata', 'name').string ?? ''}-${name}-`;
    return ctx
      .list(CLAIM, namespace)
      .filter((claim) => claim.name.startsWith(prefix) && /^\d+$/.test(claim.name.slice(prefix.length)))
      .map((claim) => ({ id: claim.id, field: template.path }));
  });
}

function health(object: Field): Health {
  const counts = replicaCounts(object);
  const status = object.get('status');
  const strategy = object.get('spec', 'updateStrategy');
  const partition = strategy.get('rollingUpdate', 'partition').number ?? 0;
  const [current, next] = [status.get('currentRevision'), status.get('updateRevision')];
  const hasNewRevision = current.string !== next.string;
  // Old API servers omit `updatedReplicas` between rollouts, and have no `availableReplicas`.
  const keepsUpdated = hasNewRevision || status.get('updatedReplicas').exists;
  const isRolling = strategy.get('type').string !== 'OnDelete';
  const health = healthOfCounts({
    ...counts,
    available: object.get('spec', 'minReadySeconds').number ? counts.available : undefined,
    updated:
      isRolling && keepsUpdated
        ? { field: status.get('updatedReplicas'), wanted: Math.max(0, counts.wanted - partition) }
        : undefined,
  });
  if (!hasNewRevision || !isRolling || partition > 0 || counts.wanted === 0) return health;
  const gap = fieldGap(next, current, 'string');
  return { state: 'progressing', reason: health.reason ?? ROLLING_OUT, gaps: [...(health.gaps ?? []), gap] };
}
