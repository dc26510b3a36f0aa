import { expect, it } from 'vitest';
import { Field } from '@/lib/k8s/field';
import type { Finding } from '@/lib/k8s/wire';
import { toSarif } from './sarif';

const WEB = 'apps/Deployment/shop/web';
const DRIFT: Finding = {
  id: `drift ${WEB} spec.replicas`,
  rule: 'drift',
  severity: 'warning',
  object: WEB,
  message: 'Differs',
};
const runOf = (...findings: Finding[]) => new Field(toSarif(findings, '1.2.3', [])).get('runs').items()[0]!;
const resultOf = (changes: object) =>
  runOf({ ...DRIFT, ...changes })
    .get('results')
    .items()[0]!;

it('describes each rule once, and points each result at its own', () => {
  expect(runOf({ ...DRIFT, rule: 'novel', severity: 'info' }, DRIFT, DRIFT).value).toMatchObject({
    tool: {
      driver: {
        version: '1.2.3',
        rules: [{ id: 'drift', help: { text: expect.stringContaining('declaration') } }, { id: 'novel' }],
      },
    },
    invocations: [{ executionSuccessful: true }],
    results: [{ ruleIndex: 1, level: 'note' }, { ruleIndex: 0, level: 'warning' }, { ruleIndex: 0 }],
  });
});

it('ties each rule to controls that its taxonomies hold', () => {
  const run = runOf(DRIFT, { ...DRIFT, rule: 'pod-security' }, { ...DRIFT, rule: 'degraded' });
  const taxa = run
    .get('taxonomies')
    .items()
    .flatMap((taxonomy) =>
      taxonomy
        .get('taxa')
        .items()
        .map((taxon) => `${taxonomy.get('name').string} ${taxon.get('id').string}`),
    );
  const [degraded, drift, podSecurity] = run
    .get('tool', 'driver', 'rules')
    .items()
    .map((rule) =>
      rule
        .get('relationships')
        .items()
        .map((each) => `${each.get('target', 'toolComponent', 'name').string} ${each.get('target', 'id').string}`),
    );
  expect(degraded).toEqual([]);
  expect(drift).toContain('NIST SP 800-53 CM-2');
  expect(podSecurity).toContain('MITRE ATT&CK T1611');
  expect(taxa.toSorted()).toEqual([...new Set([...drift!, ...podSecurity!])].sort());
});

it('keeps the evidence, and a fingerprint that outlasts it', () => {
  const evidence = { field: 'spec.replicas', declared: 3, live: 5, managers: ['kubectl'] };
  expect(resultOf({ ...evidence, message: 'Other words' }).value).toMatchObject({
    locations: [{ logicalLocations: [{ name: 'web', fullyQualifiedName: WEB }] }],
    partialFingerprints: { 'driftmapFinding/v1': DRIFT.id },
    properties: evidence,
  });
});

it.each([
  ['deploy/my web#1.yaml', 'deploy/my%20web%231.yaml'],
  ['/srv/web.yaml', 'file:///srv/web.yaml'],
  ['C:\\deploy\\web.yaml', 'file:///C:/deploy/web.yaml'],
])('gives the file %s as a URI', (file, uri) => {
  expect(resultOf({ location: { file, line: 7 } }).get('locations').value).toMatchObject([
    { physicalLocation: { artifactLocation: { uri }, region: { startLine: 7 } } },
  ]);
});

it('gives a finding without a file a physical location, as GitHub requires', () => {
  const locations = [{ physicalLocation: { artifactLocation: { uri: `cluster/${WEB}` }, region: { startLine: 1 } } }];
  expect(resultOf({ related: [WEB] }).value).toMatchObject({ locations, relatedLocations: locations });
});

it('lets no text from a cluster become a placeholder or a link', () => {
  const { string } = resultOf({ message: 'taint {0}: [here](https://example.com)' }).get('message', 'text');
  expect(string).toBe('taint {{0}}: [here] (https://example.com)');
});
