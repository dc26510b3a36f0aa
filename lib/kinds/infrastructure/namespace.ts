import type { Field } from '@/lib/k8s/field';
import { NAMESPACE, RESOURCE_QUOTA } from '@/lib/k8s/kind-keys';
import { section } from '@/lib/kinds/card-text';
import { conditionsOf } from '@/lib/kinds/conditions';
import type { DetailSection, KindDefinition } from '@/lib/kinds/definition';
import { controlPlaneSections, SYSTEM_NAMESPACE } from './control-plane';
import { usageRows } from './limits';

const POD_SECURITY = 'pod-security.kubernetes.io';

export const namespace: KindDefinition = {
  key: NAMESPACE,
  category: 'infrastructure',
  namespaced: false,
  shortNames: ['ns'],
  isHub: () => true,
  health: (object) => {
    const phase = object.get('status', 'phase').string;
    if (phase === 'Active') return { state: 'converged' };
    return phase === 'Terminating'
      ? { state: 'terminating', reason: 'Being deleted' }
      : { state: 'unknown', reason: 'No status' };
  },
  describe: (object) => {
    const level = object.get('metadata', 'labels', `${POD_SECURITY}/enforce`).string;
    return `Pod Security: ${level ?? 'cluster default'}`;
  },
  details: ({ id, name }, ctx) => {
    const object = ctx.body(id);
    return [
      ...deletionSection(object),
      podSecuritySection(object),
      ...ctx
        .list(RESOURCE_QUOTA, name)
        .flatMap((quota) => section(`Quota ${quota.name}`, usageRows(ctx.body(quota.id)))),
      ...(name === SYSTEM_NAMESPACE ? controlPlaneSections(ctx) : []),
    ];
  },
};

/** Without a label the API server's own default holds, which cannot be read through the API. */
function podSecuritySection(object: Field): DetailSection {
  const label = (name: string): string | undefined =>
    object.get('metadata', 'labels', `${POD_SECURITY}/${name}`).string;
  const rows = ['Enforce', 'Audit', 'Warn'].map((mode) => {
    const [level, version] = [label(mode.toLowerCase()), label(`${mode.toLowerCase()}-version`)];
    return { label: mode, value: level === undefined ? "the cluster's default" : `${level} (${version ?? 'latest'})` };
  });
  return { title: 'Pod Security', rows };
}

/** Every condition of a Namespace names something that holds up its deletion. */
function deletionSection(object: Field): DetailSection[] {
  const rows = conditionsOf(object)
    .filter(({ status }) => status === 'True')
    .map(({ type, reason, message }) => ({ label: reason ?? type, value: message ?? '' }));
  return section('Holding up deletion', rows);
}
