import { fullName } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { formatDuration, shortRevision } from '@/lib/k8s/text';
import type { Explanation } from '@/lib/views/explanation';
import { row, suspectLines } from './suspects-text';

export function explanationText(told: Explanation, now: number): string {
  const { object, state, reason, since, cause, suspects, noSuspect, otherCauses, drift, release } = told;
  const age = since === undefined ? '' : ` for ${formatDuration(now - Date.parse(since))}`;
  const revision = release?.revision === undefined ? '' : ` at revision ${shortRevision(release.revision)}`;
  const lines = [
    fullName(object),
    ...row('state', `${state}${age}${reason === undefined ? '' : `: ${reason}`}`),
    ...row('cause', cause?.sentence),
    ...row('look at', cause && cause.culprit !== object ? fullName(cause.culprit) : undefined),
    ...(suspects.length > 0 ? suspectLines(suspects, now) : row('suspect', noSuspect)),
    ...otherCauses.flatMap((other) => [
      ...row('also', other.sentence),
      ...(other.suspects.length > 0 ? suspectLines(other.suspects, now) : []),
    ]),
    ...drift.flatMap(({ message }, index) => row(index === 0 ? 'drift' : '', message)),
    ...row('restore', drift[0]?.restore),
    ...row('release', release && `${fullName(release.node.id)}${revision}`),
  ];
  return lines.map(printable).join('\n');
}
