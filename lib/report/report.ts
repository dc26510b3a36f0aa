import { driftSummary } from '@/lib/analysis/drift/report';
import type { DriftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { postureFindings, postureRules, postureSteps } from '@/lib/analysis/posture/posture';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted, listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { namespaceNames, tally } from '@/lib/views/tallies';
import { accessSection } from './access';
import { blindSpotsSection } from './blind-spots';
import { controllersSection } from './controllers';
import { controlsSection } from './controls';
import type { ReportDocument, Section } from './document';
import { driftSection } from './drift';
import { toHtml } from './html';
import { toMarkdown } from './markdown';
import { postureSection } from './posture';
import type { ReportRequest } from './request';
import { sourcedObjects, sourcesSection, SourceTally } from './sources';

export const REPORT_FORMATS = {
  markdown: { render: toMarkdown, extension: 'md', mediaType: 'text/markdown' },
  html: { render: toHtml, extension: 'html', mediaType: 'text/html' },
};

type Step = (db: ClusterView) => void;

/** Reports who and what controls a cluster. It parses every object without an owner, so it is built only on request. */
export class Report {
  private readonly sections: Section[] = [];

  constructor(private readonly request: ReportRequest) {}

  /** The work, in steps that are each short. The graph may change between them. */
  *steps(db: ClusterView): Generator<Step> {
    const { request, sections } = this;
    const { namespaces, hasWatched } = request;
    const focus = { namespaces, includeSystem: false };
    const [places, rules] = [namespaces.length > 0 ? namespaces : [...db.counts.keys()], postureRules(db)];
    yield* postureSteps(db, focus);
    const sources = new SourceTally();
    for (const place of places) {
      let objects: Summary[] = [];
      yield (current) => (objects = sourcedObjects(current, place));
      for (const { id } of objects) {
        yield (current) => {
          const summary = current.topology.get(id);
          if (summary) sources.add(current, summary);
        };
      }
    }
    yield () => sections.push(sourcesSection(sources));
    yield (current) => sections.push(controllersSection(current, namespaces));
    yield (current) => sections.push(accessSection(current, namespaces));

    let [found, posture, drift]: [Finding[], Finding[], DriftSummary[]] = [[], [], []];
    yield (current) => {
      found = findings(current, namespaces);
      drift = (namespaces.length > 0 ? namespaces : [null]).map((namespace) => driftSummary(current, namespace));
      const compared = drift.reduce((sum, { compared: by }) => sum + by.file + by.helm + by['last-applied'], 0);
      sections.push(driftSection(found, compared, hasWatched));
    };
    const caveats = new Map<string, string[]>();
    for (const rule of rules) yield (current) => caveats.set(rule.id, rule.caveats?.(current, focus) ?? []);
    yield (current) => (posture = postureFindings(current, namespaces));
    yield () => sections.push(postureSection(posture, caveats, rules));
    yield () => sections.push(controlsSection([...found, ...posture], caveats, request, rules));
    yield (current) => sections.push(blindSpotsSection(current, request, drift));
  }

  /** Call once all steps have run. */
  document(db: ClusterView): ReportDocument {
    const { source } = this.request;
    return {
      title: source.type === 'files' ? 'Ownership report' : `Ownership report: ${source.name}`,
      subtitle: subtitleOf(db, this.request),
      sections: this.sections,
    };
  }
}

/** The whole report in one go. */
export function report(db: ClusterView, request: ReportRequest): ReportDocument {
  const made = new Report(request);
  for (const step of made.steps(db)) step(db);
  return made.document(db);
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
