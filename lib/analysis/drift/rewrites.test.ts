import { expect, it } from 'vitest';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { idOf } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { driftReport } from './report';
import { helmRecord, object, owns, reportOf } from './testing/drifting';

const CSA = 'kubectl-client-side-apply';
const saying = (value: string) => object('v1/ConfigMap', `data: {a: ${value}}`);
const sent = saying('sent');
const applied = (writer: string) =>
  object('v1/ConfigMap', 'data: {a: rewritten}', {
    annotations: { [LAST_APPLIED]: JSON.stringify(sent) },
    managedFields:
      writer === CSA
        ? [owns(CSA, [`metadata>annotations>${LAST_APPLIED}`, 'data>a'])]
        : [owns(CSA, [`metadata>annotations>${LAST_APPLIED}`]), owns(writer, ['data>a'])],
  });
const installed = (writer: string) =>
  object('v1/ConfigMap', 'data: {a: rewritten}', { managedFields: [owns(writer, ['data>a'])] });
const inCluster = (...objects: (typeof sent)[]) => driftReport(clusterOf(objects).read(), idOf(sent))!;

it.each([
  ['a client-side apply', () => inCluster(applied(CSA))],
  ['a file that was applied as it is', () => reportOf(sent, applied(CSA))],
  ['a deployed release', () => inCluster(installed('helm'), helmRecord(1, 'deployed', [sent]))],
])('shows, and does not report, what admission rewrote in %s', (_, report) => {
  expect(report()).toMatchObject({ fields: [], shown: [{ field: 'data.a', excuse: 'admission' }] });
});

it.each([
  ['an edit after an apply', () => inCluster(applied('kubectl-edit'))],
  ['a file that has changed since its apply', () => reportOf(saying('newer'), applied(CSA))],
  ['an edit of a release', () => inCluster(installed('kubectl-edit'), helmRecord(1, 'deployed', [sent]))],
  ['a failed release', () => inCluster(installed('helm'), helmRecord(2, 'failed', [sent]))],
])('reports %s', (_, report) => {
  expect(report().fields).toMatchObject([{ field: 'data.a', change: 'changed' }]);
});
