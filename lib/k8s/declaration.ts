// The desired state of a cluster, in the redacted form in which it reaches the graph.
import type { Field } from './field';
import type { KubeObject, ObjectId } from './identity';
import type { Labels } from './selector';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The line of a value, with those of its keys or items where it has any. */
export type Lines = number | [line: number, children: Record<string, Lines>];

export function firstLine(lines: Lines): number {
  return typeof lines === 'number' ? lines : lines[0];
}

/** One file that a kustomization or a chart reads, with the lines of just those fields that it gives the object. */
export type Origin = { file: string; lines: Lines };

/** One object of `--desired`. It has a namespace unless its kind is known to have none. */
export type DesiredObject = {
  object: KubeObject;
  file: string;
  lines: Lines;
  /** The file is a kustomization or a Chart.yaml, and the object is what that renders. */
  kustomized?: true;
  /** In order of precedence: an overlay before its base. */
  origins?: Origin[];
  /** The checkout's HEAD. */
  commit?: string;
  /** One of the files that went into the object differs from that commit. */
  uncommitted?: true;
  /** The Kustomization, Application or HelmRelease whose settings it was rendered with. */
  release?: ObjectId;
  /** The live release reads other paths, so the repository's own manifest of it was followed. */
  hasOwnSettings?: true;
  /** The fields that hold a variable of `substituteFrom`, which changes without a commit. Each is a list of keys and indexes. */
  substituted?: string[][];
  /** Its namespace also holds what the repository does not declare, such as the GitOps tool itself. */
  sharesNamespace?: true;
  /** Its template calls `lookup`, so Helm may have rendered other values on the cluster. */
  usesLookup?: true;
};

export const PROBLEM_LEVELS = ['uncompared', 'omitted', 'note'] as const;

/**
 * Without a `level`, something could not be read or built. `uncompared`: the desired value cannot be known. `omitted`:
 * a more complete source would supply it. `note`: the comparison is not affected.
 */
export type DesiredProblem = { message: string; fix?: string; level?: (typeof PROBLEM_LEVELS)[number] };

/** Redaction stores a decoded Helm release under this key of its Secret or ConfigMap. The graph removes the key. */
export const DECODED_RELEASE = 'driftmap.decodedRelease';

export const SUPERSEDED = 'superseded';

/** What the labels of a Secret or ConfigMap say, if it is one of Helm's records. */
export function helmRecordLabels(labels: Labels): Pick<HelmRevision, 'release' | 'revision' | 'status'> | undefined {
  const { owner, name, version, status } = labels;
  return owner === 'helm' && name && status && Number(version)
    ? { release: name, revision: Number(version), status }
    : undefined;
}

/** One revision of a release, without its values, chart, notes and hooks. */
export type HelmRevision = {
  release: string;
  revision: number;
  status: string;
  /** The namespace that the release installs into. Flux may store the Helm record in another. */
  targetNamespace?: string;
  /** Such as "podinfo-6.5.0". */
  chart?: string;
  appVersion?: string;
  /** Helm's own note, such as why an upgrade failed. */
  description?: string;
  /** When it began (RFC 3339). */
  deployedAt?: string;
  objects: KubeObject[];
  /** Why `objects` is empty or lacks some. */
  problem?: string;
};

/** Helm and Argo CD make a hook anew for each release or sync. */
export function isHook(object: Field): boolean {
  const annotations = object.get('metadata', 'annotations');
  return annotations.get('helm.sh/hook').exists || annotations.get('argocd.argoproj.io/hook').exists;
}
