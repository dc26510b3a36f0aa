import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';

/** An allowlist, because a status also holds future times: `notAfter`, `renewalTime`, `nextScheduleTime`. */
const PAST_IN_STATUS =
  /^(last[A-Z]\w*(Time|Timestamp|At)|start(Time|edAt|Timestamp)|finishedAt|completion(Time|Timestamp))$/;
const PAST_ELSEWHERE = [
  ['metadata', 'creationTimestamp'],
  ['lastTimestamp'],
  ['deprecatedLastTimestamp'],
  ['eventTime'],
  ['series', 'lastObservedTime'],
];

/** The latest past time in the objects, which approximates when the dump was taken. */
export function newestTime(objects: Iterable<KubeObject>): number | undefined {
  let newest: number | undefined;
  for (const object of objects) {
    for (const time of pastTimes(new Field(object))) {
      if (time !== undefined && time > (newest ?? 0)) newest = time;
    }
  }
  return newest;
}

function* pastTimes(object: Field): Generator<number | undefined> {
  const metadata = object.get('metadata');
  for (const path of PAST_ELSEWHERE) yield timeOf(object.get(...path));
  for (const entry of metadata.get('managedFields').items()) yield timeOf(entry.get('time'));
  if (object.get('kind').string === 'Lease') yield timeOf(object.get('spec', 'renewTime'));
  // The deletion timestamp is the end of the grace period.
  const deletion = timeOf(metadata.get('deletionTimestamp'));
  yield deletion && deletion - (metadata.get('deletionGracePeriodSeconds').number ?? 0) * 1000;
  yield* statusTimes(object.get('status'));
}

function* statusTimes(field: Field): Generator<number | undefined> {
  for (const item of field.items()) yield* statusTimes(item);
  for (const key of field.keys) {
    if (PAST_IN_STATUS.test(key)) yield timeOf(field.get(key));
    else yield* statusTimes(field.get(key));
  }
}

/** Date.parse would also make a date of "3000". */
function timeOf(field: Field): number | undefined {
  return /^\d{4}-\d\d-\d\dT/.test(field.string ?? '') ? field.time : undefined;
}
