import { describe, expect, it } from 'vitest';
import { app, make, ownedBy } from '@/lib/analysis/incidents/root-cause/testing/objects';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { watched, without } from './testing/hazards';

const selector = { matchLabels: { app: 'web' } };

describe('blocked-eviction', () => {
  const budget = (spec: JsonObject, name = 'web', metadata?: JsonObject) =>
    make('policy/v1', 'PodDisruptionBudget', `shop/${name}`, { spec: { selector, ...spec } }, metadata);
  const said = (...objects: KubeObject[]) => watched('blocked-eviction', [...app('shop/web'), ...objects]).said();
  const autoscaler = (maxReplicas: number) =>
    make('autoscaling/v2', 'HorizontalPodAutoscaler', 'shop/web', {
      spec: { maxReplicas, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
    });

  it.each<[JsonObject, string | undefined]>([
    [{ maxUnavailable: 0 }, 'its maxUnavailable is 0'],
    [{ maxUnavailable: '0%' }, 'its maxUnavailable is 0%'],
    [{ minAvailable: '100%' }, 'its minAvailable is 100%'],
    [{ minAvailable: 2 }, 'its minAvailable is 2, and Deployment web has 2 pods'],
    [{ minAvailable: '51%' }, 'its minAvailable is 51%, and Deployment web has 2 pods'],
    [{ minAvailable: '50%' }, undefined],
    [{ minAvailable: 1 }, undefined],
    [{ maxUnavailable: '1%' }, undefined],
    [{ maxUnavailable: 0, selector: { matchLabels: { app: 'none' } } }, undefined],
  ])('of two replicas under %j', (spec, reason) => {
    expect(said(budget(spec))).toEqual(
      reason ? [`warning: PodDisruptionBudget web can never allow an eviction: ${reason}`] : [],
    );
  });

  it("counts an autoscaler's maximum, and takes an operator's budget as meant", () => {
    expect(said(budget({ minAvailable: 2 }), autoscaler(3))).toEqual([]);
    expect(said(budget({ minAvailable: 2 }), autoscaler(2))).toHaveLength(1);
    const owner = make('example.com/v1', 'Database', 'shop/db');
    expect(said(owner, budget({ minAvailable: 2 }, 'web', ownedBy(owner)))).toEqual([expect.stringMatching(/^info/)]);
  });

  it('finds pods that are under two budgets', () => {
    expect(said(budget({ minAvailable: 1 }), budget({ minAvailable: 1 }, 'all'))[0]).toContain(
      'also under PodDisruptionBudget web',
    );
  });

  it('follows the replicas, which are its evidence', () => {
    const shop = watched('blocked-eviction', [...app('shop/web'), budget({ minAvailable: 1 })]);
    expect(shop.found()).toEqual([]);
    shop.upsert(app('shop/web', { replicas: 1 }));
    expect(shop.found()[0]?.evidence).toContainEqual({ object: 'apps/Deployment/shop/web', fields: ['spec.replicas'] });
    expect(shop.found(undefined, without('core/Pod'))).toEqual([]);
    shop.upsert(app('shop/web', { replicas: 0 }));
    expect(shop.found()).toEqual([]);
  });
});

describe('idle-monitor', () => {
  const monitor = (kind: string, spec: JsonObject) =>
    make('monitoring.coreos.com/v1', kind, 'shop/web', { spec: { selector, ...spec } });
  const service = make(
    'v1',
    'Service',
    'shop/web',
    { spec: { ports: [{ name: 'metrics', port: 9090 }] } },
    { labels: { app: 'web' } },
  );
  const said = (...objects: KubeObject[]) => watched('idle-monitor', objects).said();
  const on = (port: string) => monitor('ServiceMonitor', { endpoints: [{ port }] });

  it('is info for a selector or a port that matches nothing', () => {
    expect(said(on('metrics'), service)).toEqual([]);
    expect(said(on('metrics'))).toEqual([
      'info: ServiceMonitor web matches nothing: no Service has the labels app=web',
    ]);
    expect(said(on('http'), service)).toEqual([expect.stringContaining('has a port named http')]);
    expect(said(monitor('PodMonitor', {}))).toEqual([expect.stringContaining('no pod has the labels')]);
  });

  it('is quiet about a workload at zero, and about what cannot be seen', () => {
    expect(said(monitor('PodMonitor', {}), ...app('shop/web', { replicas: 0 }))).toEqual([]);
    expect(watched('idle-monitor', [on('metrics')]).said(undefined, without('core/Service'))).toEqual([]);
    expect(
      watched('idle-monitor', [monitor('PodMonitor', {}), ...app('shop/web', { replicas: 0 })]).said(
        undefined,
        without('apps/Deployment'),
      ),
    ).toEqual([]);
  });
});
