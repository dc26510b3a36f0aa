import { expect, it } from 'vitest';
import { formatDigest } from '@/lib/k8s/redaction';
import { fixture, id } from '@/lib/kinds/testing/fixture';
import { clusterOf } from '@/lib/testing/cluster';
import { table } from './table';

const db = clusterOf(
  fixture(`
example.com/Widget a: {spec: {size: 0, zones: [east, west], token: "${formatDigest('ab', 'cd')}"}}
CustomResourceDefinition widgets.example.com:
  spec:
    group: example.com
    names: {kind: Widget}
    versions:
      - {name: v1beta1, additionalPrinterColumns: [{name: Old, jsonPath: .spec.old}]}
      - name: v1
        storage: true
        additionalPrinterColumns:
          - {name: Size, type: integer, jsonPath: .spec.size}
          - {name: Zones, jsonPath: .spec.zones}
          - {name: Token, jsonPath: .spec.token}
          - {name: Synced, type: date, jsonPath: .status.syncedAt}
          - {name: Wide, priority: 1, jsonPath: .spec.size}
          - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}`),
).read();

it("shows a CRD's printer columns in the table of its kind, with credentials masked", () => {
  const { columns, rows } = table(db, { kind: 'example.com/Widget' });
  expect(columns?.map(({ name }) => name)).toEqual(['Size', 'Zones', 'Token', 'Synced']);
  expect(columns?.filter(({ isShort }) => isShort)).toEqual([{ name: 'Size', isShort: true }]);
  expect(rows[id('example.com/Widget a')]?.cells).toEqual(['0', 'east, west', '(redacted)', '']);
});

it('shows none in a table of several kinds', () => {
  expect(table(db, { kind: 'all' }).columns).toBeUndefined();
});
