import { Field } from './field';
import { idOf, kindKeyOf, objectId, parseId, type KubeObject, type ObjectId } from './identity';
import { formatTime } from './text';

/** A Kubernetes Event, from either of the groups that serve it. */
export type ObjectEvent = {
  id: ObjectId;
  namespace: string | null;
  object: ObjectId;
  objectUid?: string;
  warning: boolean;
  reason: string;
  message: string;
  count: number;
  lastSeen: number;
  reporter?: string;
};

export function isEventId(id: ObjectId): boolean {
  return id.startsWith('core/Event/') || id.startsWith('events.k8s.io/Event/');
}

export function readEvent(object: KubeObject): ObjectEvent {
  const event = new Field(object);
  const first = (...paths: string[]): Field =>
    paths.map((path) => event.get(...path.split('.'))).find((field) => field.exists && field.value !== '') ?? event;
  const about = first('involvedObject', 'regarding');
  const kind = kindKeyOf(about.get('apiVersion').string ?? '', about.get('kind').string ?? 'Unknown');
  const times = ['series.lastObservedTime', 'lastTimestamp', 'deprecatedLastTimestamp', 'eventTime'];
  return {
    id: idOf(object),
    namespace: object.metadata.namespace ?? null,
    object: objectId(kind, about.get('namespace').string, about.get('name').string ?? 'unknown'),
    objectUid: about.get('uid').string,
    warning: event.get('type').string === 'Warning',
    reason: event.get('reason').string ?? '',
    message: first('message', 'note').string ?? '',
    count: first('series.count', 'count', 'deprecatedCount').number ?? 1,
    lastSeen: first(...times, 'metadata.creationTimestamp').time ?? 0,
    reporter: first('source.component', 'reportingComponent', 'reportingController').string,
  };
}

/** Rebuilds an Event object from the fields that the graph keeps, since the graph does not store Event bodies. */
export function eventObject(event: ObjectEvent): KubeObject {
  const [self, about] = [parseId(event.id), parseId(event.object)];
  const apiVersion = (group: string): string => (group === 'core' ? 'v1' : `${group}/v1`);
  return {
    apiVersion: apiVersion(self.group),
    kind: self.kind,
    metadata: { name: self.name, namespace: self.namespace ?? undefined },
    involvedObject: {
      apiVersion: apiVersion(about.group),
      kind: about.kind,
      namespace: about.namespace ?? undefined,
      name: about.name,
      uid: event.objectUid,
    },
    type: event.warning ? 'Warning' : 'Normal',
    reason: event.reason,
    message: event.message,
    count: event.count,
    lastTimestamp: formatTime(event.lastSeen),
    reportingComponent: event.reporter,
  };
}
