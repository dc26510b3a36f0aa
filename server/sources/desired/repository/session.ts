import type { DesiredProblem } from '@/lib/k8s/declaration';
import { idOf, kindKeyOf, type KindKey, type KubeObject } from '@/lib/k8s/identity';
import { errorMessage } from '@/lib/k8s/text';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import type { Bounds } from '@/server/sources/desired/render/file-tree';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import type { RenderCache } from '@/server/sources/desired/render/render-cache';
import { redacted, type RawOutput, type RenderContext, type Rendered } from '@/server/sources/desired/render/rendered';
import type { ProgramOptions } from '@/server/sources/desired/render/run-program';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Checkout } from './checkout';

/**
 * The live side: a cluster or a dump. `server` is the cluster's address. A refused kind is one that could not be
 * listed.
 */
export type LiveCluster = Omit<Cluster, 'get' | 'rootOf'> & {
  server?: string;
  isRefused(kind: KindKey): boolean;
} & Pick<RenderContext, 'readSecret'>;

/** The state of one pass over one `--desired` path. */
export type Session = {
  /** The path as the user gave it. */
  path: string;
  /** The real path of the folder that was given, or of the one that holds the given file. */
  folder: string;
  checkout?: Checkout;
  bounds: Bounds;
  live: LiveCluster;
  cache: RenderCache;
  redactor: Redactor;
  program: ProgramOptions;
  defaultNamespace: string;
  namespaces: readonly string[];
};

/** What one release, kustomization, chart or set of files declares. `subject` names it in messages. */
export type Part = Rendered & { subject: string };

type Task = { key: string; subject: string; namespace?: string; cluster?: Cluster };

/** The cluster as a render sees it: live objects first, and then the repository's declarations. */
export function clusterWith(
  live: LiveCluster,
  declared: readonly KubeObject[] = [],
  roots?: ReadonlyMap<string, string>,
): Cluster {
  const byId = new Map(declared.map((object) => [idOf(object), object]));
  return {
    ...live,
    get: (id) => live.live(id) ?? byId.get(id),
    list: (kind, labels) => [
      ...live.list(kind, labels),
      ...declared.filter((object) => kindKeyOf(object.apiVersion, object.kind) === kind && !live.live(idOf(object))),
    ],
    rootOf: (source) => roots?.get(source),
  };
}

/** Renders, or reuses the cached result if no input has changed. Failures are cached too. */
export function renderPart(
  session: Session,
  task: Task,
  render: (context: RenderContext) => Promise<RawOutput>,
): Promise<Part> {
  const { live, cache, bounds, redactor, program, defaultNamespace } = session;
  const { key, subject, namespace = defaultNamespace, cluster = clusterWith(live) } = task;
  return cache.get(key, cluster, async (inputs) => {
    const context = { inputs, bounds, redactor, program, readSecret: live.readSecret };
    try {
      return { subject, ...redacted({ namespace, ...(await render(context)) }, context) };
    } catch (error) {
      if (error instanceof NotComparable) {
        return { subject, objects: [], problems: [], leftOut: [{ reason: error.message, level: 'uncompared' }] };
      }
      const problem: DesiredProblem = { message: `${subject} does not build: ${errorMessage(error)}.` };
      if (error instanceof RenderError && error.fix !== undefined) problem.fix = error.fix;
      return { subject, objects: [], problems: [problem], leftOut: [] };
    }
  });
}
