import * as z from 'zod';
import { driftSummary } from '@/lib/analysis/drift/report';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incidents, suspectsOf } from '@/lib/analysis/incidents/findings';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { row } from '@/lib/export/suspects-text';
import { fieldLine } from '@/lib/k8s/changes/shown-fields';
import { groupBy } from '@/lib/k8s/collections';
import { fullName, isIn } from '@/lib/k8s/identity';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted, formatDuration, listed } from '@/lib/k8s/text';
import { SEVERITIES } from '@/lib/k8s/vocabulary';
import { tally } from '@/lib/views/tallies';
import { unchecked } from '@/lib/views/unchecked';
import {
  atArgument,
  callsByNamespace,
  inPlace,
  namespaceArgument,
  optional,
  requireNamespace,
} from '@/server/http/mcp/naming';
import { itemsOf } from '@/server/http/mcp/reply';
import { unwatchedBefore } from '@/server/http/mcp/sight';
import { tool } from '@/server/http/mcp/tool';

const MOST_FIELDS = 2;
const MOST_DRIFTED_FIELDS = 8;
/** These states raise no finding, but do not show health either. */
const UNSETTLED = ['progressing', 'terminating', 'unknown'] as const;

export const listIncidents = tool({
  name: 'list_incidents',
  title: 'What is wrong',
  description:
    'Start here. What is wrong in the Kubernetes cluster, worst first. Each incident is one root cause with its ' +
    'symptoms folded in, and with the change that most likely caused it.',
  input: {
    namespace: namespaceArgument,
    notes: z.boolean().optional().describe('Also list notes: hazards and findings that need no attention yet.'),
    at: atArgument,
  },
  tenantCalls: (tenant, at) => [...callsByNamespace(tenant), { notes: true }, { at }],
  unseen(context, { namespace }) {
    const urgent = within(context.db, namespace).filter(({ accepted, severity }) => !accepted && severity !== 'info');
    return unwatchedBefore(
      context,
      urgent.map(({ since }) => since),
      namespace,
    );
  },
  answer(context, { namespace, notes }) {
    const { db } = context;
    requireNamespace(context, namespace);
    const all = within(db, namespace);
    const open = all.filter(({ accepted }) => !accepted);
    const bySeverity = groupBy(open, ({ severity }) => severity);
    const noteCount = bySeverity.get('info')?.length ?? 0;
    const levels = SEVERITIES.flatMap((level) => {
      const count = bySeverity.get(level)?.length ?? 0;
      return count === 0 || level === 'info' ? [] : counted(count, level);
    });
    const counts = tally(db, namespace);
    const unsettled = UNSETTLED.flatMap((state) => (counts[state] ? `${counts[state]} ${state}` : []));
    const among = `among ${counted(totalOf(counts), 'object')}${inPlace(namespace)}`;
    const shown = open.filter(({ severity }) => notes === true || severity !== 'info');
    return {
      conclusion: [
        levels.length > 0
          ? `${counted(open.length - noteCount, 'incident')} (${listed(levels)}) ${among}.`
          : `No incident ${among}${unsettled.length > 0 ? ` (${unsettled.join(', ')})` : ''}.`,
        noteCount > 0 && `Also ${counted(noteCount, 'note')}${notes ? '' : ', listed with notes=true'}.`,
        all.length > open.length && `${all.length - open.length} more accepted as known.`,
      ]
        .filter(Boolean)
        .join(' '),
      items: itemsOf('incident', shown, (incident) => incidentLines(db, incident)),
      next: shown.length > 0 ? 'For the evidence and an undo command, give "object" to explain_object.' : undefined,
      page: { path: '/', params: { namespace } },
    };
  },
});

export const listDrift = tool({
  name: 'list_drift',
  title: 'What has drifted',
  description:
    'Objects whose live fields differ from what was declared (Git, Helm, kubectl apply): both values, who wrote the ' +
    'live one, and a command that restores it.',
  input: { namespace: namespaceArgument, baseline: optional('Measure drift from this saved baseline instead.') },
  tenantCalls: (tenant) => [...callsByNamespace(tenant), { baseline: 'start' }],
  answer(context, { namespace, baseline }) {
    const { db, source } = context;
    requireNamespace(context, namespace);
    const all = within(db, namespace).filter(({ findings }) => findings[0]?.rule === 'drift');
    const open = all.filter(({ accepted }) => !accepted);
    const undeclared = open.filter(({ severity }) => severity === 'info').length;
    const { none, ...compared } = driftSummary(db, namespace).compared;
    const total = Object.values(compared).reduce((sum, count) => sum + count, 0);
    const { failures, omissions } = unchecked(db, namespace === undefined ? [] : [namespace], source.type);
    const drifted = `${counted(open.length - undeclared, 'object has', 'objects have')} drifted${inPlace(namespace)}`;
    return {
      conclusion: [
        baseline !== undefined
          ? `${counted(open.length, 'object differs', 'objects differ')} from the baseline${inPlace(namespace)}.`
          : total === 0 && open.length === undeclared
            ? `Drift cannot be told${inPlace(namespace)}: no object has a declaration to compare with.`
            : `${drifted}, of ${total} compared with a declaration.`,
        baseline === undefined && undeclared > 0 && `Also listed: ${undeclared} undeclared, or edited by hand.`,
        all.length > open.length && `${all.length - open.length} more accepted as known.`,
      ]
        .filter(Boolean)
        .join(' '),
      items: itemsOf('object', open, driftLines),
      unseen: [...failures, ...omissions],
      page: { path: '/drift', params: { namespace, baseline, show: 'drift' } },
    };
  },
});

function within(db: ClusterView, namespace: string | undefined): Incident[] {
  return incidents(db).filter(({ findings }) => findings.some(({ object }) => isIn(object, namespace)));
}

function incidentLines(db: ClusterView, { id, severity, sentence, culprit, affected, since }: Incident): string[] {
  const ago = (time: string): string => `${formatDuration(db.now - Date.parse(time))} ago`;
  const suspects = suspectsOf(db, id);
  const suspect = suspects?.[0];
  const rows = [
    ...row('object', fullName(culprit)),
    ...row('affects', listed(affected.filter((other) => other !== culprit).map(fullName), 4)),
    ...row('began', since && ago(since)),
    ...row('suspect', suspect ? `${suspect.summary}, ${ago(suspect.at)}` : suspects && 'no known change explains it'),
    ...(suspect?.values ?? [])
      .slice(0, MOST_FIELDS)
      .flatMap((value) => row('', fieldLine(value, suspect?.fromManagedFields))),
  ];
  return [`${severity === 'info' ? 'note' : severity}: ${sentence}`, ...rows.map((line) => `  ${line}`)];
}

function driftLines({ culprit, findings }: Incident): string[] {
  const { location, restore, restoreNote } = findings[0] ?? {};
  const more = findings.length - MOST_DRIFTED_FIELDS;
  const rows = [
    ...findings.slice(0, MOST_DRIFTED_FIELDS).map(({ message }) => message),
    ...(more > 0 ? [`and ${counted(more, 'more field')}, which explain_object lists`] : []),
    ...row('declared', location && `${location.file}:${location.line}`),
    ...row('restore', restore),
    ...row('note', restoreNote),
  ];
  return [fullName(culprit), ...rows.map((line) => `  ${line}`)];
}
