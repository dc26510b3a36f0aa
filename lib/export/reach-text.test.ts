import { expect, it } from 'vitest';
import { canReach } from '@/lib/analysis/posture/network/reach';
import { fixture } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';
import { reachText } from './reach-text';

it("names a plugin's policy by its own kind", () => {
  const objects = fixture(
    'Pod web, Pod api: {}\nCiliumClusterwideNetworkPolicy guard: {spec: {endpointSelector: {}, ingress: [{}]}}',
  );
  const reach = canReach(clusterOf(objects).read(), { from: 'pod/web', to: 'pod/api', port: '80' });
  expect(reachText(reach)).toContain('CiliumClusterwideNetworkPolicy guard, spec.endpointSelector');
});
