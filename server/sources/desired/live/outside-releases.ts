// Reads the releases outside `-n`. With `-n shop`, those in argocd and flux-system still decide how shop is rendered.
import { unique } from '@/lib/k8s/collections';
import type { DesiredProblem } from '@/lib/k8s/declaration';
import {
  idOf,
  isOfKind,
  parseId,
  splitKindKey,
  type KindKey,
  type KubeObject,
  type ObjectId,
} from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import { ARGO_APPLICATION, FLUX_HELM_RELEASE, FLUX_KUSTOMIZATION } from '@/lib/k8s/kind-keys';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { listed } from '@/lib/k8s/text';
import { statusOf } from '@/server/sources/cluster/connect/errors';
import { APPLICATION_SET } from '@/server/sources/desired/argo/application-set';
import { settingsIdOf } from '@/server/sources/desired/argo/tracking';
import { referredId } from '@/server/sources/desired/flux/references';
import { SOURCE_KINDS } from '@/server/sources/desired/flux/sources';
import { mayDeployInto, releaseOf } from '@/server/sources/desired/repository/releases';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { ObjectReader } from './object-reader';

const DEPLOYING_KINDS = [ARGO_APPLICATION, FLUX_KUSTOMIZATION, FLUX_HELM_RELEASE];
/** The namespaces to try if a kind cannot be listed cluster-wide. */
const USUAL_HOMES = ['argocd', 'flux-system'];

/** Renders see all of these objects. The graph gets only the releases that deploy into the namespaces, and `argocd-cm`. */
export class OutsideReleases {
  problems: DesiredProblem[] = [];
  /** Counts the refreshes. */
  revision = 0;
  readonly kinds: KindKey[];
  /** Redacted. Undefined for one that is provably absent. */
  private objects = new Map<ObjectId, KubeObject | undefined>();
  private shown = new Set<ObjectId>();

  constructor(
    private readonly namespaces: readonly string[],
    private readonly isForRendering: boolean,
    private readonly redactor: Redactor,
  ) {
    this.kinds = [...DEPLOYING_KINDS, ...(isForRendering ? [APPLICATION_SET, ...SOURCE_KINDS] : [])];
  }

  get(id: ObjectId): KubeObject | undefined {
    return this.objects.get(id);
  }

  isMissing(id: ObjectId): boolean {
    return this.objects.has(id) && this.objects.get(id) === undefined;
  }

  list(kind: KindKey): KubeObject[] {
    return [...this.objects].flatMap(([id, object]) => (object && isOfKind(id, kind) ? [object] : []));
  }

  /** Lists the releases again, and returns the events for the graph. */
  async refresh(reader: ObjectReader): Promise<SourceEvent[]> {
    const objects = new Map<ObjectId, KubeObject | undefined>();
    const unread = new Map<KindKey, unknown>();
    for (const kind of this.kinds) {
      const found = await listAll(reader, kind).catch((error: unknown) => {
        unread.set(kind, error);
        // A transient failure must not cause drift, so the last result is kept.
        return statusOf(error) === 403 ? [] : this.list(kind);
      });
      for (const object of found.filter((each) => this.isOutside(idOf(each))))
        objects.set(idOf(object), this.redactor.object(object));
    }
    const releases = [...objects.values()]
      .flatMap((object) => (object && releaseOf(object, true)) ?? [])
      .filter((release) => mayDeployInto(this.namespaces, release, { live: (id) => objects.get(id) }));
    const settings = releases.flatMap(({ id }) =>
      isOfKind(id, ARGO_APPLICATION) ? settingsIdOf(id, objects.get(id)) : [],
    );
    const variables = (this.isForRendering ? releases : []).flatMap(({ spec, namespace }) =>
      [...spec.itemsAt('postBuild', 'substituteFrom'), ...spec.itemsAt('valuesFrom')].map((each) =>
        referredId(each, namespace),
      ),
    );
    for (const id of unique([...settings, ...variables]).filter((each) => this.isOutside(each))) {
      try {
        const object = await reader.get(id);
        objects.set(id, object && this.redactor.object(object));
      } catch (error) {
        if (statusOf(error) !== 403 && this.objects.has(id)) objects.set(id, this.objects.get(id));
      }
    }
    this.problems = this.problemsOf(unread);
    return this.replace(
      objects,
      new Set([...releases.map(({ id }) => id), ...settings].filter((id) => objects.get(id))),
    );
  }

  private isOutside(id: ObjectId): boolean {
    return !this.namespaces.includes(parseId(id).namespace ?? '');
  }

  private replace(objects: typeof this.objects, shown: Set<ObjectId>): SourceEvent[] {
    const gone = [...this.shown].filter((id) => !shown.has(id)).map((id): SourceEvent => ({ type: 'delete', id }));
    const changed = [...shown].flatMap((id): SourceEvent[] => {
      const object = objects.get(id);
      return object && !(this.shown.has(id) && deepEqual(object, this.objects.get(id)))
        ? [{ type: 'upsert', object }]
        : [];
    });
    [this.objects, this.shown] = [objects, shown];
    this.revision++;
    return [...gone, ...changed];
  }

  /** A tenant may never be allowed to list these releases, so the problem is only a warning. */
  private problemsOf(unread: ReadonlyMap<KindKey, unknown>): DesiredProblem[] {
    const kinds = DEPLOYING_KINDS.filter((kind) => unread.has(kind));
    if (kinds.length === 0) return [];
    const names = listed(kinds.map((kind) => `${splitKindKey(kind).kind}s`));
    return [
      {
        message: `The ${names} outside ${listed(this.namespaces)} could not be listed, so their live settings and ignore rules do not count.`,
        level: kinds.every((kind) => statusOf(unread.get(kind)) === 403) ? 'note' : 'uncompared',
      },
    ];
  }
}

async function listAll(reader: ObjectReader, kind: KindKey): Promise<KubeObject[]> {
  try {
    return await reader.list(kind, null);
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    const homes = await Promise.allSettled(USUAL_HOMES.map((namespace) => reader.list(kind, namespace)));
    if (homes.every(({ status }) => status === 'rejected')) throw error;
    return homes.flatMap((home) => (home.status === 'fulfilled' ? home.value : []));
  }
}
