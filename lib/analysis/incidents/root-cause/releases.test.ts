import { expect, it } from 'vitest';
import { incidents } from '@/lib/analysis/incidents/findings';
import {
  APP,
  application,
  FLUX_RELEASE,
  fluxRelease,
  KUSTOMIZATION,
  kustomization,
  record,
  RELEASE,
  settings,
} from '@/lib/analysis/releases/testing/releases';
import type { KubeObject } from '@/lib/k8s/identity';
import { clusterOf, NOW, objects } from '@/lib/testing/cluster';

const WEB = 'apps/Deployment/shop/web';
const BROKEN = objects(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, generation: 1}
spec: {replicas: 1}
status:
  observedGeneration: 1
  conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`);
const unready = (reason: string, message = '') => ({
  conditions: [{ type: 'Ready', status: 'False', reason, message }],
});
const TIMED_OUT = { description: 'Upgrade "shop" failed: context deadline exceeded' };

function told(all: KubeObject[], now = NOW) {
  return incidents(clusterOf([settings(), ...all]).read(now)).map(({ culprit, sentence, findings }) => ({
    culprit,
    sentence,
    objects: findings.map(({ object }) => object).sort(),
  }));
}

it("tells of a failed upgrade in Helm's own words, until a later revision is deployed", () => {
  const failed = [record(1, 'deployed', []), record(2, 'failed', [], TIMED_OUT)];
  expect(told(failed)).toEqual([
    {
      culprit: RELEASE,
      objects: [RELEASE],
      sentence: `Revision 2 of Helm release shop failed: ${TIMED_OUT.description}`,
    },
  ]);
  expect(told([...failed, record(3, 'deployed', [])])).toEqual([]);
});

it('tells of a pending release once it is overdue', () => {
  const pending = [record(2, 'pending-upgrade', [], { deployedAt: new Date(NOW).toISOString() })];
  expect(told(pending, NOW + 599_000)).toEqual([]);
  expect(told(pending, NOW + 600_000)).toMatchObject([
    { sentence: 'Revision 2 of Helm release shop has been pending-upgrade for more than 10m' },
  ]);
});

it.each<[string, KubeObject[], string[]]>([
  ['a Helm release', [record(2, 'failed', BROKEN, TIMED_OUT)], [RELEASE]],
  ['an Application', [application({}, { health: { status: 'Degraded' } })], [APP]],
  ['a Kustomization', [kustomization({}, unready('HealthCheckFailed'))], [KUSTOMIZATION]],
  [
    'a HelmRelease',
    [fluxRelease({}, unready('UpgradeFailed')), record(2, 'failed', BROKEN, TIMED_OUT)],
    [RELEASE, FLUX_RELEASE],
  ],
])('makes one incident of %s and its broken member', (_, releases, ids) => {
  expect(told([...BROKEN, ...releases])).toEqual([
    { culprit: WEB, objects: [WEB, ...ids], sentence: expect.stringMatching(/^Deployment web is degraded/) },
  ]);
});

it.each<[string, KubeObject]>([
  ['does not build', kustomization({}, unready('BuildFailed'))],
  ['cannot be compared', application({}, { conditions: [{ type: 'ComparisonError', message: 'no such path' }] })],
  ['was refused', record(2, 'failed', BROKEN, { description: 'cannot patch "db": field is immutable' })],
])('keeps a release that %s apart from a broken member', (_, release) => {
  expect(told([...BROKEN, release])).toHaveLength(2);
});

it('makes one incident of a HelmRelease and its failed Helm release', () => {
  const refused = record(2, 'failed', [], { description: 'field is immutable' });
  expect(told([fluxRelease({}, unready('UpgradeFailed', 'field is immutable')), refused])).toEqual([
    {
      culprit: RELEASE,
      objects: [RELEASE, FLUX_RELEASE],
      sentence: 'Revision 2 of Helm release shop failed: field is immutable',
    },
  ]);
});

it('tells of a hook that failed after all was applied', () => {
  const operationState = { phase: 'Failed', message: 'hook failed', syncResult: { revision: 'abc' } };
  const at = (revision: string) =>
    application({}, { sync: { status: 'Synced', revision }, operationState, resources: [] });
  expect(told([at('abc')])).toMatchObject([{ sentence: 'Application shop is degraded: Sync failed: hook failed' }]);
  expect(told([at('later')])).toEqual([]);
});
