import { deployment, manifest } from '@/lab/scenarios/manifests';
import type { KubeObject } from '@/lib/k8s/identity';

export function within(namespace: string, object: object): KubeObject {
  const { metadata, ...rest } = object as KubeObject;
  return { ...rest, metadata: { ...metadata, namespace } };
}

export function settings(data: object): object {
  return manifest('v1', 'ConfigMap', 'settings', { data });
}

export function web(replicas: number, changes?: Parameters<typeof deployment>[0]): object {
  const { spec, ...rest } = deployment(changes) as { spec: object };
  return { ...rest, spec: { ...spec, replicas } };
}

export function statefulSet(replicas: number): object {
  return { ...web(replicas), kind: 'StatefulSet' };
}

export function autoscaler(spec: object): object {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  return manifest('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { spec: { scaleTargetRef, ...spec } });
}
