import type { Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import { Cluster } from './cluster';

export type LooseKind = { group: string; versions: string[]; kind: string; isClusterWide?: true; hasStatus?: true };

/** Installs CRDs that accept any field, and so validate and default none. Resolves when they are served. */
export async function installLooseCrds(lab: Lab, kinds: readonly LooseKind[]): Promise<void> {
  const cluster = new Cluster(lab.client, 'lab');
  for (const { group, versions, kind, isClusterWide, hasStatus } of kinds) {
    const singular = kind.toLowerCase();
    const plural = `${singular.replace(/(?<![aeiou])y$/, 'ie').replace(/s$/, 'se')}s`;
    await cluster.apply({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      // A group under k8s.io is refused without this annotation.
      metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } },
      spec: {
        group,
        scope: isClusterWide ? 'Cluster' : 'Namespaced',
        names: { kind, plural, singular },
        versions: versions.map((name, index) => ({
          name,
          served: true,
          storage: index === 0,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          subresources: hasStatus && { status: {} },
        })),
      },
    });
  }
  for (const { group, versions, kind } of kinds) {
    await waitUntil(`${kind} to be served`, () =>
      Promise.all(versions.map((version) => cluster.list(`${group}/${version}`, kind))).then(Boolean, () => false),
    );
  }
}
