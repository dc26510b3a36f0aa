import { DECODED_RELEASE, type HelmRevision } from '@/lib/k8s/declaration';
import { isEventId, readEvent } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { idOf, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { EVERYTHING, incarnationFor, type Scope } from '@/lib/k8s/scope';
import { EVERY_KIND, type Coverage, type SourceEvent } from '@/lib/k8s/source-event';
import { withoutCause } from '@/lib/store/problems';

type DesiredEvent = Extract<SourceEvent, { type: 'desired' }>;

/** Filters source events down to what one viewer may see. */
export class ScopedEvents {
  private readonly visible = new Set<ObjectId>();
  /** The viewer's namespaces in which an object of the namespace's current instance has been seen. */
  private readonly begun = new Set<string | null>();
  private desired?: DesiredEvent;

  /** `namespaces`: those that the viewer knows of. */
  constructor(
    private readonly scope: Scope,
    private readonly namespaces: readonly string[],
  ) {}

  /** Problems are left out, since they may name any file or object. */
  of(event: SourceEvent): SourceEvent[] {
    if (this.scope === EVERYTHING) return [event];
    switch (event.type) {
      case 'upsert':
        return this.scope.isFormer?.(event.object) || !this.shows(event.object) ? [] : this.upserted(event.object);
      case 'delete':
        return this.visible.delete(event.id) ? [event] : [];
      case 'coverage':
        return this.covered(event.coverage).map((coverage) => ({ type: 'coverage', coverage }));
      case 'desired':
        this.desired = event;
        return [this.ownDesired(event)];
      case 'unreadable':
        return [];
      case 'connection':
        return [{ ...event, connection: withoutCause(event.connection) }];
      case 'schema':
        return [event];
    }
  }

  private upserted(object: KubeObject): SourceEvent[] {
    this.visible.add(idOf(object));
    const upsert: SourceEvent = { type: 'upsert', object: this.withOwnManifests(object) };
    const { namespace = '' } = object.metadata;
    const createdAt = new Field(object.metadata).get('creationTimestamp').time ?? Infinity;
    const present = this.scope.incarnations?.get(namespace);
    if (present === undefined || createdAt < present.createdAt || this.begun.has(namespace)) return [upsert];
    this.begun.add(namespace);
    return this.desired ? [upsert, this.ownDesired(this.desired)] : [upsert];
  }

  /** Hides desired objects that date from before the viewer's namespace was created under that name. */
  private ownDesired(event: DesiredEvent): DesiredEvent {
    const changed = event.changed.filter(({ object }) => {
      const { kindKey, namespace } = parseId(idOf(object));
      return this.shows(object) && (this.begun.has(namespace) || !incarnationFor(this.scope, kindKey, namespace));
    });
    const own = changed.map((each) =>
      each.release === undefined || this.allows(each.release) ? each : { ...each, release: undefined },
    );
    return { ...event, changed: own, problems: [] };
  }

  private shows(object: KubeObject): boolean {
    const id = idOf(object);
    return this.allows(id) && (!isEventId(id) || this.allows(readEvent(object).object));
  }

  /** A Helm record may declare objects anywhere. */
  private withOwnManifests(object: KubeObject): KubeObject {
    const revision = object[DECODED_RELEASE] as HelmRevision | undefined;
    if (revision === undefined) return object;
    return {
      ...object,
      [DECODED_RELEASE]: { ...revision, objects: revision.objects.filter((each) => this.shows(each)) },
    };
  }

  private allows(id: ObjectId): boolean {
    const { kindKey, namespace } = parseId(id);
    return this.scope.allows(kindKey, namespace);
  }

  /** Kinds that the viewer may not see must be reported as not covered, so that their objects never appear missing. */
  private covered(coverage: Coverage): Coverage[] {
    const { kind, namespace, resource, status } = coverage;
    if (kind === EVERY_KIND) return [];
    if (this.scope.allows(kind, namespace)) return [coverage];
    if (namespace !== null) return [];
    const allowed =
      resource?.namespaced === false ? [] : this.namespaces.filter((home) => this.scope.allows(kind, home));
    if (allowed.length > 0) return allowed.map((home) => ({ ...coverage, namespace: home, message: undefined }));
    return [{ kind, namespace, resource, status: status === 'removed' ? status : 'forbidden' }];
  }
}
