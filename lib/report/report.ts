import { sourceOf, type DesiredSource } from '@/lib/analysis/controllers/desired-source';
import { driftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { postureFindings, postureRules, postureSteps } from '@/lib/analysis/posture/posture';
import type { ObjectId } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted, listed } from '@/lib/k8s/text';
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
import type { ReportRequest } from './request';
import { sourcedObjects, sourcesSection } from './sources';

export const REPORT_FORMATS = {
  markdown: { render: toMarkdown, extension: 'md', mediaType: 'text/markdown' },
  html: { render: toHtml, extension: 'html', mediaType: 'text/html' },
};

/** The costly part of `report`, in small steps that fill `sources`. The graph may change between them. */
export function* reportSteps(
  db: ClusterView,
  namespaces: readonly string[],
  sources: Map<ObjectId, DesiredSource>,
): Generator<(db: ClusterView) => void> {
  const places = namespaces.length > 0 ? namespaces : [...db.counts.keys()];
  yield* postureSteps(db, { namespaces, includeSystem: false });
  for (const place of places) {
    let ids: ObjectId[] = [];
    yield (current) => (ids = sourcedObjects(current, place).map(({ id }) => id));
    for (const id of ids) yield (current) => sources.set(id, sourceOf(current, id));
  }
}

/** Who and what controls a cluster. It opens each object that has no owner, so it is made only on request. */
export function report(db: ClusterView, request: ReportRequest): ReportDocument {
  const { source, namespaces, hasWatched } = request;
  const found = findings(db, namespaces);
  const posture = postureFindings(db, namespaces);
  const focus = { namespaces, includeSystem: false };
  const rules = postureRules(db);
  const caveats = new Map(rules.map((rule) => [rule.id, rule.caveats?.(db, focus) ?? []]));
  const drift = (namespaces.length > 0 ? namespaces : [null]).map((namespace) => driftSummary(db, namespace));
  const compared = drift.reduce((sum, { compared: by }) => sum + by.file + by.helm + by['last-applied'], 0);
  return {
    title: source.type === 'files' ? 'Ownership report' : `Ownership report: ${source.name}`,
    subtitle: subtitleOf(db, request),
    sections: [
      sourcesSection(db, namespaces, request.sources),
      controllersSection(db, namespaces),
      accessSection(db, namespaces),
      driftSection(found, compared, hasWatched),
      postureSection(posture, caveats, rules),
      controlsSection([...found, ...posture], caveats, request, rules),
      blindSpotsSection(db, request, drift),
    ],
  };
}

function subtitleOf(db: ClusterView, { source, namespaces, incomplete }: ReportRequest): string {
  const places = namespaces.length > 0 ? namespaces : [undefined];
  const objects = places.reduce((sum, namespace) => sum + totalOf(tally(db, namespace)), 0);
  const where = namespaces.length > 0 ? listed(namespaces, 5) : counted(namespaceNames(db).length, 'namespace');
  const time = `${new Date(db.now).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const from = { cluster: 'the cluster', files: source.location ?? 'files', recording: 'a recording' }[source.type];
  const extent = incomplete !== undefined && objects === 0 ? 'No object has been seen' : counted(objects, 'object');
  const lead = incomplete === undefined ? '' : `This report is incomplete. ${incomplete} `;
  return `${lead}${extent} in ${where}, as of ${time}. Written by Driftmap from ${from}.`;
}
