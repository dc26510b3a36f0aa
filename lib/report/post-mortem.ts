// One stored incident as a document: what broke, what is suspected, and the changes around it.
import { writtenBy } from '@/lib/analysis/audit/names';
import { summaryOf } from '@/lib/analysis/changes/summary';
import { fieldLine } from '@/lib/k8s/changes/shown-fields';
import { fullName } from '@/lib/k8s/identity';
import { formatDuration, formatTime, shortRevision } from '@/lib/k8s/text';
import type { Suspect } from '@/lib/k8s/wire';
import type { StoredIncident } from '@/lib/views/timeline/incidents';
import type { ObjectChange, Unwatched } from '@/lib/views/timeline/timeline';
import { code, heading, list, paragraph, strong, table, type Block, type ReportDocument, type Text } from './document';

const MOST_ROWS = 200;
const MOST_FIELDS = 3;

type Moment = { at: number; what: Text };
type Story = { incident: StoredIncident; changes: readonly ObjectChange[]; gaps: readonly Unwatched[] };

export function postMortem({ incident, changes, gaps }: Story, cluster: string): ReportDocument {
  const { sentence, severity, opened, closed, suspects, affected } = incident;
  const moments: Moment[] = [
    ...changes.map((change) => ({ at: change.at, what: describe(change, suspects[0]) })),
    ...gaps
      .filter(({ from }) => from < (closed ?? Infinity))
      .map(({ from, to }) => ({ at: from, what: `Not fully watched${to ? ` for ${formatDuration(to - from)}` : ''}` })),
    { at: opened, what: [strong('The incident opened')] },
    ...(closed === undefined ? [] : [{ at: closed, what: [strong('The incident closed')] }]),
  ];
  const rows = moments.sort((a, b) => a.at - b.at);
  return {
    title: `Post-mortem: ${sentence}`,
    subtitle: `Cluster ${cluster}. Times are UTC.`,
    sections: [
      {
        title: 'Affected',
        figures: [
          { value: severity, label: `from ${timeOf(opened)}` },
          closed === undefined
            ? { value: 'Still open', label: '' }
            : { value: formatDuration(closed - opened), label: `until ${timeOf(closed)}` },
        ],
        blocks: list(affected, fullName, { noun: 'object' }),
      },
      {
        title: 'Suspects',
        figures: [],
        blocks: suspects.length > 0 ? suspects.flatMap(suspectBlocks) : [paragraph('No known change explains it.')],
      },
      {
        title: 'Timeline',
        figures: [],
        blocks: table(['Time', 'What happened'], rows, ({ at, what }) => [timeOf(at), what], {
          noun: 'entry',
          most: MOST_ROWS,
        }),
      },
    ],
  };
}

function suspectBlocks({ summary, at, why, values, undo, audit, managers, fromManagedFields }: Suspect): Block[] {
  return [
    heading(summary),
    paragraph(`At ${timeOf(Date.parse(at))}${audit ? `, by ${writtenBy(managers, audit)}` : ''}. ${why}`),
    ...list(values, (value) => code(fieldLine(value, fromManagedFields)), { noun: 'field' }),
    ...(undo === undefined ? [] : [paragraph(['To undo it: ', code(undo)])]),
  ];
}

function describe(change: ObjectChange, suspect: Suspect | undefined): Text {
  const { object, type, at, fields, managers, audit, revision, rollout } = change;
  if (revision)
    return `${fullName(object)}: ${revision.name ? `revision ${shortRevision(revision.name)}, ` : ''}${revision.outcome}`;
  const isDeletion = fields.some(({ field }) => field === 'metadata.deletionTimestamp');
  const what = { object, type: isDeletion ? 'deleted' : type === 'recreated' ? 'created' : type } as const;
  const summary = summaryOf(what, fields, writtenBy(managers, audit));
  const isSuspect =
    suspect?.object === object &&
    Math.abs(Date.parse(suspect.at) - at) < 2000 &&
    suspect.fields.every((path) => fields.some(({ field }) => field === path));
  return [
    isSuspect ? strong(`${summary} (the suspect)`) : summary,
    rollout?.failed ? '. Its rollout failed' : '',
    ...(isDeletion ? [] : fields)
      .slice(0, MOST_FIELDS)
      .flatMap((field, index) => [index === 0 ? ': ' : '; ', code(fieldLine(field))]),
  ];
}

function timeOf(time: number): string {
  return (formatTime(time) ?? '').slice(0, 19).replace('T', ' ');
}
