import { parse } from 'yaml';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import type { Health } from '@/lib/kinds/health';
import { clusterOf, NOW } from '@/lib/testing/cluster';

export const MINUTE = 60_000;

export function minutesAgo(minutes: number): string {
  return formatTime(NOW - minutes * MINUTE) ?? '';
}

/** `Ready=False/Reason@GENERATION …` as the `conditions` member of a YAML flow mapping. */
export function conditions(list: string, lastTransitionTime?: string): string {
  const items = list.split(' ').map((item) => {
    const [, type, status, reason, generation] = /^([^=]+)=(\w+)(?:\/(\w+))?(?:@(\d+))?$/.exec(item) ?? [];
    return { type, status, reason, observedGeneration: generation && Number(generation), lastTransitionTime };
  });
  return `conditions: ${JSON.stringify(items)}`;
}

/** An applied object, named `web` in `shop` unless the YAML body says otherwise. */
export function applied(apiVersion: string, kind: string, body: string): KubeObject {
  const { metadata, ...rest } = parse(body) as Partial<KubeObject>;
  const name = metadata?.name ?? 'web';
  return { apiVersion, kind, metadata: { name, namespace: 'shop', uid: `uid-${name}`, ...metadata }, ...rest };
}

export function healthOfObject(apiVersion: string, kind: string, body: string, neighbours: KubeObject[] = []): Health {
  const object = applied(apiVersion, kind, body);
  return clusterOf([object, ...neighbours])
    .read()
    .health(idOf(object));
}
