import { describe, expect, it, onTestFinished } from 'vitest';
import type { Screen } from '@/lib/api/screen';
import { EVERYTHING } from '@/lib/k8s/scope';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import { MISSING_GRACE_MS } from '@/lib/store/rule-context';
import { NOW, objects } from '@/lib/testing/cluster';
import { applyDelta, type Delta } from '@/lib/views/delta';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { Engine } from './engine';
import { LiveViews } from './live-views';
import { manualSource } from './testing/manual-source';

function setUp() {
  const clock = { now: NOW };
  const { source, emit } = manualSource(() => clock.now);
  const engine = new Engine(source).start();
  const views = new LiveViews(engine);
  onTestFinished(() => views.close());
  const put = (yaml: string) => emit({ type: 'upsert', object: objects(yaml)[0]! });
  const add = (name: string) => put(`{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name}, namespace: a } }`);
  const sync = () => {
    emit({ type: 'coverage', coverage: { kind: EVERY_KIND, namespace: null, status: 'synced' } });
    emit({ type: 'connection', connection: { status: 'connected' } });
    expect(engine.isReady).toBe(true);
  };
  const watch = (lens = 'configuration') => {
    const viewer = {
      events: [] as string[],
      screen: { attention: 0 } as Screen,
      backedUp: false,
      names: () =>
        Object.values(viewer.screen.map?.cards ?? {})
          .map(({ name }) => name)
          .sort(),
      isBackedUp: () => viewer.backedUp,
      end: () => void viewer.events.push('end'),
      send(event: string, json: string) {
        if (event !== 'coverage') viewer.events.push(event);
        if (event === 'snapshot') viewer.screen = JSON.parse(json);
        if (event === 'delta') viewer.screen = applyDelta(viewer.screen, JSON.parse(json) as Delta);
      },
    };
    const query = screenQuerySchema.parse({ namespace: 'a', lens });
    return { viewer, subscription: views.subscribe(EVERYTHING, query, viewer) };
  };
  return { views, clock, put, add, sync, watch };
}

describe('LiveViews', () => {
  it('sends a burst of changes as one delta', async () => {
    const { add, watch } = setUp();
    const { viewer } = watch();
    for (const name of ['a', 'b', 'c']) add(name);
    await expect.poll(viewer.names).toEqual(['a', 'b', 'c']);
    expect(viewer.events).toEqual(['snapshot', 'delta']);
  });

  it('queues nothing for a slow viewer, and gives it a fresh snapshot when it has room', async () => {
    const { add, watch } = setUp();
    const [slow, quick] = [watch(), watch()];
    slow.viewer.backedUp = true;
    for (const name of ['a', 'b']) {
      add(name);
      await expect.poll(quick.viewer.names).toContain(name);
    }
    expect(slow.viewer.events).toEqual(['snapshot']);
    slow.viewer.backedUp = false;
    slow.subscription.catchUp();
    expect(slow.viewer.events).toEqual(['snapshot', 'snapshot']);
    expect(slow.viewer.names()).toEqual(['a', 'b']);
  });

  it("follows a change in another namespace that bears on a namespace's map", async () => {
    const { put, sync, watch } = setUp();
    sync();
    put('{ apiVersion: v1, kind: Service, metadata: { name: db, namespace: a } }');
    const { viewer } = watch('relationships');
    // The first refresh, for the news of the sync, is out of the way after this.
    put('{ apiVersion: v1, kind: Service, metadata: { name: web, namespace: a } }');
    await expect.poll(viewer.names).toEqual(['db', 'web']);
    put(`{ apiVersion: v1, kind: Service, metadata: { name: alias, namespace: b },
           spec: { type: ExternalName, externalName: db.a.svc.cluster.local } }`);
    await expect.poll(viewer.names, { timeout: 20_000 }).toEqual(['alias', 'db', 'web']);
  });

  it('follows a change that comes with time alone', async () => {
    const { clock, put, add, sync, watch } = setUp();
    sync();
    const { viewer } = watch();
    const presence = () => viewer.screen.map?.cards['core/ConfigMap/a/absent']?.presence;
    put(`{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: a },
           spec: { containers: [{ name: c, envFrom: [{ configMapRef: { name: absent } }] }] } }`);
    // The refresher's timer is a real one, so the grace is left only a moment to run.
    clock.now += MISSING_GRACE_MS - 1;
    add('witness');
    await expect.poll(viewer.names).toContain('witness');
    expect(presence()).not.toBe('missing');
    clock.now += 2;
    await expect.poll(presence).toBe('missing');
  });

  it('ends every stream when it closes', () => {
    const { views, watch } = setUp();
    const { viewer } = watch();
    views.close();
    expect(viewer.events).toEqual(['snapshot', 'end']);
  });
});
