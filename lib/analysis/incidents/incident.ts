import { unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import type { Accepted, Finding } from '@/lib/k8s/wire';

/** One root cause with all its symptoms: one entry for a person, however many findings it has. */
export type Incident = {
  /** The id of the finding that is the cause. */
  id: string;
  severity: Severity;
  sentence: string;
  /** Where to look: the object at fault, which may be missing. */
  culprit: ObjectId;
  /** The affected top-level objects, starting with the one that the sentence names. */
  affected: ObjectId[];
  /**
   * The path from `affected[0]` to the culprit. It follows edges, except for a step to a quota, webhook or the like.
   */
  chain: ObjectId[];
  /** The cause first. */
  findings: Finding[];
  /** The earliest evidence. */
  since?: string;
  /** Set when all of the findings are accepted, to the acceptance of the first. */
  accepted?: Accepted;
};

export function ledBy(
  first: Finding,
  rest: readonly Finding[],
): Pick<Incident, 'id' | 'severity' | 'findings' | 'since'> {
  const all = [first, ...rest];
  const earliest = unique(all.map(({ since }) => since)).reduce(
    (time, since) => Math.min(time, since ? Date.parse(since) : time),
    Infinity,
  );
  return {
    id: first.id,
    severity: SEVERITIES.find((level) => all.some(({ severity }) => severity === level)) ?? first.severity,
    findings: all,
    since: Number.isFinite(earliest) ? formatTime(earliest) : undefined,
  };
}

/** The incident with only the kept findings, and their severity. Undefined if none is kept. */
export function narrowed(incident: Incident, isKept: (finding: Finding) => boolean): Incident | undefined {
  const [first, ...rest] = incident.findings.filter(isKept);
  return first && { ...incident, ...ledBy(first, rest), id: incident.id };
}
