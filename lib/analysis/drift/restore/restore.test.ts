import { describe, expect, it } from 'vitest';
import { driftReport } from '@/lib/analysis/drift/report';
import { desire, helmRecord, object, owns, reportOf } from '@/lib/analysis/drift/testing/drifting';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { formatDigest, REDACTED } from '@/lib/k8s/redaction';
import { clusterOf, NOW } from '@/lib/testing/cluster';

const [OLD, NEW] = [formatDigest('aa', '11'), formatDigest('aa', '22')];
const CONTAINER = 'spec>template>spec>containers>k:{"name":"app"}';
const APP = '/spec/template/spec/containers/0';

const web = (container: string, pod = '', edited: string[] = []) =>
  object(
    'apps/v1/Deployment',
    `spec: {template: {spec: {containers: [{name: app, ${container}}], ${pod}}}}`,
    edited.length > 0 ? { managedFields: [owns('kubectl-create', ['spec>paused']), owns('k9s', edited)] } : {},
  );
const live = (container: string, pod = '', ...edited: string[]) =>
  web(container, pod, [`${CONTAINER}>image`, ...edited]);

/** The writes of the object's command, and its note. */
function restoring(declared: KubeObject, actual: KubeObject) {
  const report = reportOf(declared, actual);
  expect(JSON.stringify(report)).not.toMatch(/driftmap-digest/);
  expect(report.restore ?? '').not.toContain(REDACTED);
  const patch = JSON.parse(/-p '(\[.*?])'(\)|$)/.exec(report.restore ?? '')?.[1] ?? '[]') as Record<string, unknown>[];
  const writes = patch.filter(({ op }) => op !== 'test').map((operation) => Object.values(operation).join(' '));
  return { writes, note: report.restoreNote };
}

describe('a masked value', () => {
  it('is left out and named, and the rest is restored', () => {
    const env = (password: string) => `env: [{name: DB_PASSWORD, value: "${password}"}]`;
    expect(restoring(web(`image: a, ${env(OLD)}`), live(`image: b, ${env(NEW)}`))).toEqual({
      writes: [`replace ${APP}/image a`],
      note: 'The command does not restore spec.template.spec.containers[name=app].env[name=DB_PASSWORD].value, since that would write or drop a masked credential. Apply web.yaml again.',
    });
  });

  it.each([
    [`[--a=1, --token=${OLD}, --b=1]`, `[--a=2, --token=${OLD}, --b=2]`, ['replace 0 --a=1', 'replace 2 --b=1']],
    [`[--a, --token=${OLD}]`, `[--token=${OLD}, --b]`, ['add 0 --a', 'remove 2']],
    [`[--a=1, --token=${OLD}]`, `[--a=2, --token=${NEW}]`, []],
    ['[--a]', `[--a, --token=${NEW}]`, []],
    [`[--token=${OLD}]`, '[--token=]', []],
    [`["${REDACTED}"]`, '[--a]', []],
  ])('in the arguments %s, edited to %s, is neither written nor dropped', (declared, edited, expected) => {
    const { writes, note } = restoring(web(`args: ${declared}`), live(`args: ${edited}`));
    expect(writes.map((write) => write.replace(`${APP}/args/`, ''))).toEqual(expected);
    expect(note === undefined).toBe(expected.length > 0);
  });

  it('in an added container keeps that, and the volume that it mounts', () => {
    const sidecar = `}, {name: side, env: [{name: TOKEN, value: "${NEW}"}], volumeMounts: [{name: v, mountPath: /v}]`;
    const added = ['containers>k:{"name":"side"}>.', 'volumes>k:{"name":"v"}>.'].map(
      (path) => `spec>template>spec>${path}`,
    );
    const { writes, note } = restoring(web('image: a'), live(`image: b${sidecar}`, 'volumes: [{name: v}]', ...added));
    expect(writes).toEqual([`replace ${APP}/image a`]);
    expect(note).toMatch(/containers\[name=side].*kubectl edit.*volumes\[name=v], since that works only together/);
  });

  it.each([
    ['v1/ConfigMap', `data: {url: "postgres://app:${OLD}@db"}`, 'it holds a masked credential'],
    ['v1/Secret', `data: {key: "${OLD}"}`, "Driftmap does not keep a Secret's values"],
  ])('in a deleted %s leaves a sentence that names the release', (type, body, cause) => {
    const gone = object(type, body);
    const findings = clusterOf([helmRecord(1, 'deployed', [gone])])
      .read()
      .findingsOf(idOf(gone));
    expect(findings).toMatchObject([
      {
        restoreNote: `No command can create it again, since ${cause}. Run helm upgrade for release shop in shop again.`,
      },
    ]);
    expect(findings[0]).not.toHaveProperty('restore');
  });
});

it('says what to do about a Secret, a field that cannot be changed, and a value that is not known', () => {
  const secret = (digest: string) => object('v1/Secret', `data: {key: "${digest}"}`);
  expect(restoring(secret(OLD), secret(NEW))).toEqual({
    writes: [],
    note: "No command can restore data.key, since Driftmap does not keep a Secret's values. Apply web.yaml again.",
  });
  const labelled = (tier: string, digest: string) =>
    object('v1/Secret', `data: {key: "${digest}"}`, { labels: { tier } });
  expect(restoring(labelled('a', OLD), labelled('b', NEW)).writes).toEqual(['replace /metadata/labels/tier a']);
  const binding = (role: string) => object('rbac.authorization.k8s.io/v1/RoleBinding', `roleRef: {name: ${role}}`);
  expect(restoring(binding('view'), binding('admin'))).toEqual({
    writes: [],
    note: expect.stringMatching(/roleRef\.name, since the API server refuses.*Delete the object.*Then apply web\.yaml/),
  });
  const managedFields = [owns('flux', ['data>a'], { operation: 'Apply' }), owns('k9s', ['data>b'])];
  const edited = object('v1/ConfigMap', 'data: {a: a, b: b}', { managedFields });
  expect(driftReport(clusterOf([edited]).read(), idOf(edited))?.restoreNote).toContain('declared value is not known');
});

it('gives no field to a manager that wrote nothing but the drift', () => {
  const config = (value: string, metadata = {}) => object('v1/ConfigMap', `data: {a: ${value}}`, metadata);
  const managedFields = [owns('hotfix', ['data>a'], { operation: 'Apply' })];
  expect(reportOf(config('a'), config('b', { managedFields })).restore).not.toContain('hotfix');
});

it("creates an object of --desired under Helm's name if a release lists it", () => {
  const gone = object('v1/ConfigMap', 'data: {a: a}');
  const cluster = clusterOf([helmRecord(1, 'deployed', [gone])]);
  cluster.graph.apply(desire(gone), NOW);
  expect(driftReport(cluster.read(), idOf(gone))?.restore).toMatch(/release-name":"shop".*--field-manager=helm/);
});
