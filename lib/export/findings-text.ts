import type { Incident } from '@/lib/analysis/incidents/incident';
import { groupBy, unique } from '@/lib/k8s/collections';
import { fullName, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { totalOf, type StateCounts } from '@/lib/k8s/state-counts';
import { counted, formatDuration, listed } from '@/lib/k8s/text';
import { SEVERITIES } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { acceptedText } from './accepted-text';
import { postureText } from './posture-text';
import { row, suspectLines } from './suspects-text';

/** How much was checked, which qualifies an empty result. `failures` say what could not be checked. */
export type Extent = {
  counts: StateCounts;
  now: number;
  isPartial: boolean;
  failures?: readonly string[];
  /** Set when only these rules were checked. */
  rules?: readonly string[];
  /** Accepted findings are listed separately, and belong to none of the incidents. */
  accepted?: readonly Finding[];
};

const INDENT = ' '.repeat('warning  '.length);
const MOST_AFFECTED = 6;
const MOST_RULES = 4;
/** These states raise no finding, but do not show health either. */
const UNSETTLED = ['progressing', 'terminating', 'unknown'] as const;

/** A block for each incident and a line that sums them up. Posture follows, in a section of its own. */
export function findingsText(incidents: readonly Incident[], extent: Extent, posture: readonly Finding[]): string {
  const blocks = incidents.map((incident) => linesOf(incident, extent.now).map(printable).join('\n'));
  const section = posture.length > 0 ? [postureText(posture)] : [];
  const failures = (extent.failures ?? []).map((message) => `  - ${printable(message)}`);
  const unchecked = failures.length > 0 ? [['Not checked:', ...failures].join('\n')] : [];
  return [
    ...blocks,
    ...[acceptedText(extent.accepted ?? []) ?? []].flat(),
    ...unchecked,
    summaryOf(incidents, extent),
    ...section,
  ].join('\n\n');
}

function linesOf({ severity, sentence, culprit, affected, findings, since }: Incident, now: number): string[] {
  const { namespace } = parseId(culprit);
  const name = (id: ObjectId): string => (parseId(id).namespace === namespace ? nameWithKind(id) : fullName(id));
  const others = affected.filter((id) => id !== culprit);
  const symptoms = findings.filter(({ cause }) => cause !== undefined);
  const details = findings.filter(({ cause, message }) => cause === undefined && message !== sentence);
  const rows = [
    ...row('look at', fullName(culprit)),
    ...row('affects', listed(others.map(name), MOST_AFFECTED)),
    ...row('symptoms', symptoms.length > 0 ? describeSymptoms(symptoms) : undefined),
    ...row('since', since && `${since} (${formatDuration(now - Date.parse(since))})`),
    ...suspectLines(findings[0]?.suspects, now),
    ...details.map(({ message }) => `- ${message}`),
  ];
  return [`${severity.padEnd(INDENT.length)}${sentence}`, ...rows.map((line) => INDENT + line)];
}

/** "10 findings on 1 Deployment, 3 Pods and 1 Service". */
function describeSymptoms(symptoms: readonly Finding[]): string {
  const kinds = groupBy(unique(symptoms.map(({ object }) => object)), (id) => parseId(id).kind);
  const counts = [...kinds].map(([kind, ids]) => counted(ids.length, kind));
  return `${counted(symptoms.length, 'finding')} on ${listed(counts, MOST_AFFECTED)}`;
}

function summaryOf(incidents: readonly Incident[], { counts, isPartial, rules, accepted = [] }: Extent): string {
  const among = counted(totalOf(counts), 'object');
  const checked = rules
    ? ` Checked ${rules.length > MOST_RULES ? counted(rules.length, 'rule') : listed(rules, MOST_RULES)} only.`
    : '';
  const known = accepted.length > 0 ? ` ${accepted.length.toLocaleString('en-US')} accepted.` : '';
  const none = accepted.length > 0 ? 'No open' : 'No';
  const caveat = known + checked + (isPartial ? ' Not everything could be seen.' : '');
  const levels = SEVERITIES.flatMap((level) => {
    const count = incidents.filter(({ severity }) => severity === level).length;
    return count === 0 ? [] : counted(count, level === 'info' ? 'note' : level);
  });
  if (levels.length > 0) return `${listed(levels)} in ${among}.${caveat}`;
  const unsettled = UNSETTLED.flatMap((state) => (counts[state] ? `${counts[state]} ${state}` : []));
  if (unsettled.length > 0) return `${none} findings in ${among} (${unsettled.join(', ')}).${caveat}`;
  return `${isPartial || rules || known ? none : 'All is well: no'} findings in ${among}.${caveat}`;
}
