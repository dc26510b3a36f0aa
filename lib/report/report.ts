import { sourceOf, type DesiredSource } from '@/lib/controllers/desired-source';
import { findings } from '@/lib/convergence/findings';
import { driftSummary } from '@/lib/drift/report';
import type { Reading } from '@/lib/graph/reading';
import type { ObjectId } from '@/lib/model/identity';
import type { SourceInfo } from '@/lib/model/source-info';
import { totalOf } from '@/lib/model/state-counts';
import { counted, listed } from '@/lib/model/text';
import { POSTURE_RULES, postureFindings, postureSteps } from '@/lib/posture/posture';
import { namespaceNames, tally } from '@/lib/views/tallies';
import { accessSection } from './access';
import { blindSpotsSection } from './blind-spots';
import { controllersSection } from './controllers';
import { controlsSection } from './controls';
import type { ReportDocument } from './document';
import { driftSection } from './drift';
import { toHtml } from './html';
import { toMarkdown } from './markdown';
import { postureSection } from './posture';
import { sourcedObjects, sourcesSection } from './sources';

export const REPORT_FORMATS = {
  markdown: { render: toMarkdown, extension: 'md', mediaType: 'text/markdown' },
  html: { render: toHtml, extension: 'html', mediaType: 'text/html' },
};

export type ReportRequest = {
  source: SourceInfo;
  /** Empty for all. */
  namespaces: readonly string[];
  hasAuditLog: boolean;
  /** The source was followed over time, which loops need. */
  hasWatched: boolean;
  /** Set when the cluster is still being listed, or cannot be reached. */
  incomplete?: string;
  /** Sentences on what else limits it. */
  caveats?: readonly string[];
  /** Those that `reportSteps` found. */
  sources?: ReadonlyMap<ObjectId, DesiredSource>;
};

/** The costly part of `report`, in small steps that fill `sources`. The graph may change between them. */
export function* reportSteps(
  reading: Reading,
  namespaces: readonly string[],
  sources: Map<ObjectId, DesiredSource>,
): Generator<(reading: Reading) => void> {
  yield* postureSteps(reading, { namespaces, includeSystem: false });
  for (const place of namespaces.length > 0 ? namespaces : [...reading.counts.keys()]) {
    for (const { id } of sourcedObjects(reading, place)) yield (current) => sources.set(id, sourceOf(current, id));
  }
}

/** Who and what controls a cluster. It opens each object that has no owner, so it is made only on request. */
export function report(reading: Reading, request: ReportRequest): ReportDocument {
  const { source, namespaces, hasWatched } = request;
  const found = findings(reading, namespaces);
  const posture = postureFindings(reading, namespaces);
  const focus = { namespaces, includeSystem: false };
  const caveats = new Map(POSTURE_RULES.map((rule) => [rule.name, rule.caveats(reading, focus)]));
  const drift = (namespaces.length > 0 ? namespaces : [null]).map((namespace) => driftSummary(reading, namespace));
  const compared = drift.reduce((sum, { compared: by }) => sum + by.file + by.helm + by['last-applied'], 0);
  return {
    title: source.type === 'files' ? 'Ownership report' : `Ownership report: ${source.name}`,
    subtitle: subtitleOf(reading, request),
    sections: [
      sourcesSection(reading, namespaces, request.sources),
      controllersSection(reading, namespaces),
      accessSection(reading, namespaces),
      driftSection(found, compared, hasWatched),
      postureSection(posture, caveats),
      controlsSection([...found, ...posture], caveats, request),
      blindSpotsSection(reading, request, drift),
    ],
  };
}

function subtitleOf(reading: Reading, { source, namespaces, incomplete }: ReportRequest): string {
  const places = namespaces.length > 0 ? namespaces : [undefined];
  const objects = places.reduce((sum, namespace) => sum + totalOf(tally(reading, namespace)), 0);
  const where = namespaces.length > 0 ? listed(namespaces, 5) : counted(namespaceNames(reading).length, 'namespace');
  const time = `${new Date(reading.now).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const from = { cluster: 'the cluster', files: source.location ?? 'files', recording: 'a recording' }[source.type];
  const extent = incomplete !== undefined && objects === 0 ? 'No object has been seen' : counted(objects, 'object');
  const lead = incomplete === undefined ? '' : `This report is incomplete. ${incomplete} `;
  return `${lead}${extent} in ${where}, as of ${time}. Written by Driftmap from ${from}.`;
}
