import type { Figures } from '@/bench/figures';
import { HOME } from '@/bench/probe';
import type { Stage } from '@/bench/stage';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Preview } from '@/lib/views/preview/preview';

const ROUNDS = 10;

/** A Deployment gets a container that needs a missing Secret. The first preview also waits for the first findings. */
export async function measurePreview({ dashboard }: Stage): Promise<Figures> {
  const times: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const containers = [{ name: 'extra', image: 'extra:1', envFrom: [{ secretRef: { name: `absent-${round}` } }] }];
    const manifest: KubeObject = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'api-0', namespace: HOME },
      spec: { template: { spec: { containers } } },
    };
    const start = performance.now();
    const response = await fetch(`${dashboard.url}/api/v1/preview`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ manifests: JSON.stringify(manifest) }),
    });
    const { introduced = [] } = (await response.json()) as Partial<Preview>;
    times.push(performance.now() - start);
    if (!introduced.some(({ message }) => message.includes(`absent-${round}`)))
      throw new Error('The preview missed the Secret.');
  }
  return { firstPreview: times[0], preview: Math.max(...times.slice(1)) };
}
