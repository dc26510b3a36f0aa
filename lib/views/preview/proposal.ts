import { desiredFiles } from '@/lib/analysis/drift/declaration-of';
import { Declarations } from '@/lib/analysis/drift/declarations';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import { problemsFor } from '@/lib/store/problems';

/** `object` has been masked. With `isFromRelease`, it was rendered as its GitOps release renders it. */
export type Manifest = { id: ObjectId; object: KubeObject; location?: Finding['location']; isFromRelease?: boolean };

export type Proposal = {
  manifests?: readonly Manifest[];
  /** Proposes all that `--desired` declares too, and what its releases would prune. */
  desired?: boolean;
  delete?: readonly ObjectId[];
  drain?: readonly ObjectId[];
  /** The minor version of Kubernetes 1.x. */
  upgradeTo?: number;
};

/** The `--desired` manifests that the viewer may see. */
export function desiredManifests({ topology }: ClusterView): Manifest[] {
  const ids = unique(topology.graph.index(Declarations).desired.ids()).filter((id) => topology.allows(id));
  return ids.flatMap((id): Manifest[] => {
    const declaration = desiredFiles.declarationOf(topology, id, topology.storedBody(id));
    if (declaration?.source.type !== 'file') return [];
    const { source, object, renderedAs } = declaration;
    return [
      {
        id,
        object: object as KubeObject,
        location: { file: source.file, line: source.line },
        isFromRelease: renderedAs !== undefined,
      },
    ];
  });
}

/**
 * Why the source or `--desired` was not fully read. Problems that affect only drift, such as a pending release, are
 * left out.
 */
export function unreadDesired({ topology }: ClusterView): string[] {
  const { problems = [] } = topology.graph.index(Declarations).desired;
  const unread = problems.filter(({ level }) => level === undefined || level === 'uncompared');
  return problemsFor(topology, [...topology.graph.unreadable, ...unread]).map(({ message }) => message);
}
