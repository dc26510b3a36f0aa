import { expect, it } from 'vitest';
import { object, owns } from '@/lib/analysis/drift/testing/drifting';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { DEFAULT_CONFIG, type Config } from '@/lib/config/schema';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { watched } from './testing/watched';

const settings = (mode: string, metadata = {}) => object('v1/ConfigMap', `data: { mode: ${mode} }`, metadata);
const drifted = settings('fast', { annotations: { [LAST_APPLIED]: JSON.stringify(settings('safe')) } });
const managedFields = ['tuner', 'portal'].map((name) => owns(name, ['data>mode']));
const contested = settings('fast', { uid: 'web', resourceVersion: '1', managedFields });

it.each<[string, KubeObject, Partial<Config['drift']>]>([
  ['drift', drifted, { ignore: [{ field: 'data.mode' }] }],
  ['contested', contested, { handManagers: ['portal'] }],
])('applies edited settings to the rule %s, now and at a past time', async (rule, subject, edit) => {
  const live = watched();
  await live.list([subject]);
  const at = live.after(3_600_000);
  const count = (db: ClusterView) => findings(db, []).filter((finding) => finding.rule === rule).length;
  const counts = async () => ({
    now: count(live.engine.read(EVERYTHING)),
    past: count(await live.history.read({ at, scope: EVERYTHING, namespaces: undefined })),
  });
  expect(await counts()).toEqual({ now: 1, past: 1 });
  live.engine.settings.reconfigure({ ...DEFAULT_CONFIG, drift: { ...DEFAULT_CONFIG.drift, ...edit } });
  expect(await counts()).toEqual({ now: 0, past: 0 });
  live.engine.settings.reconfigure(DEFAULT_CONFIG);
  expect(await counts()).toEqual({ now: 1, past: 1 });
});
