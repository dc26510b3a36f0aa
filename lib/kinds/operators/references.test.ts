import { describe, expect, it } from 'vitest';
import { Field } from '@/lib/k8s/field';
import { idOf, parseId, splitKindKey, type KubeObject } from '@/lib/k8s/identity';
import { KindCatalog, KNOWN_KINDS } from '@/lib/kinds/catalog';
import { fixture, inspect } from '@/lib/kinds/testing/fixture';
import { summarize } from '@/lib/store/summarize';
import { clusterOf } from '@/lib/testing/cluster';
import { OPERATOR_ROWS } from './tables';

const catalog = new KindCatalog();

/** The edges of one object alone, as "type Kind namespace/name", with "?" after a target that may be absent. */
function referencesOf(yaml: string): string[] {
  const [object] = fixture(yaml) as [KubeObject];
  return summarize(object, catalog.get(parseId(idOf(object)).kindKey)).references.flatMap((each) => {
    if (!('id' in each) || each.ifPresent) return [];
    const { kind, namespace, name } = parseId(each.id);
    return `${each.type} ${kind} ${namespace ?? '_'}/${name}${(each.optional ?? each.inferred) ? '?' : ''}`;
  });
}

it.each([
  [
    'IngressRoute a: {spec: {routes: [{services: [{name: web, serversTransport: t}, {name: split, kind: TraefikService, namespace: b}], middlewares: [{name: gzip}]}], tls: {secretName: tls, options: {name: strict}}}}',
    'routes Service shop/web, routes TraefikService b/split, uses ServersTransport shop/t, uses Middleware shop/gzip, uses Secret shop/tls, uses TLSOption shop/strict',
  ],
  [
    'IngressRoute a: {spec: {routes: [{services: [{name: api@internal, kind: TraefikService}], middlewares: [{name: auth@file}]}], tls: {options: {name: default}}}}',
    '',
  ],
  ['traefik.containo.us/ServersTransport a: {spec: {rootCAsSecrets: [ca]}}', 'uses Secret shop/ca'],
  ['Middleware a: {spec: {basicAuth: {secret: (redacted)}, digestAuth: {secret: users}}}', 'uses Secret shop/users'],
  ['TLSOption a: {spec: {clientAuth: {secretNames: [ca]}}}', 'uses Secret shop/ca'],
  ['TLSStore a: {spec: {defaultCertificate: {secretName: tls}}}', 'uses Secret shop/tls'],
  [
    'ScaledObject a: {spec: {scaleTargetRef: {name: web}, triggers: [{authenticationRef: {name: q, kind: ClusterTriggerAuthentication}}]}}',
    'scales Deployment shop/web, uses ClusterTriggerAuthentication _/q',
  ],
  [
    'ScaledObject a: {spec: {scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}}}',
    'scales Rollout shop/web',
  ],
  ['Canary a: {spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}', 'scales Deployment shop/web'],
  ['ExternalSecret a: {spec: {secretStoreRef: {name: vault}}}', 'defines Secret shop/a?, uses SecretStore shop/vault'],
  ['ExternalSecret a: {spec: {target: {name: b}}}', 'defines Secret shop/b?'],
  ['ExternalSecret a: {spec: {target: {creationPolicy: None}}}', ''],
  ['ExternalSecret a: {spec: {target: {creationPolicy: Merge}}}', 'uses Secret shop/a?'],
  [
    'Middleware a: {spec: {rateLimit: {redis: {secret: r, tls: {caSecret: ca}}}}}',
    'uses Secret shop/r, uses Secret shop/ca',
  ],
  ['TraefikService a: {spec: {highestRandomWeight: {services: [{name: web}]}}}', 'routes Service shop/web'],
  ['ClusterExternalSecret a: {spec: {externalSecretSpec: {secretStoreRef: {name: local}}}}', ''],
  ['SealedSecret a: {}', 'defines Secret shop/a?'],
  [
    'postgresql.cnpg.io/Cluster a: {spec: {backup: {barmanObjectStore: {s3Credentials: {inheritFromIAMRole: false, accessKeyId: {name: s3, key: id}}}}, superuserSecret: {name: root}}}',
    'uses Secret shop/s3, uses Secret shop/root?',
  ],
  [
    'NodePool a: {spec: {template: {spec: {nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: d}}}}}',
    'uses AKSNodeClass _/d',
  ],
  ['NodePool a: {spec: {template: {spec: {nodeClassRef: {name: d}}}}}', ''],
  [
    'CronWorkflow a: {spec: {workflowSpec: {workflowTemplateRef: {name: t, clusterScope: true}}}}',
    'uses ClusterWorkflowTemplate _/t',
  ],
  [
    'route.openshift.io/Route a: {spec: {to: {kind: Service, name: web}, alternateBackends: [{name: next, weight: 0}]}}',
    'routes Service shop/web, routes Service shop/next?',
  ],
  ['Subscription a: {spec: {source: community, sourceNamespace: olm}}', 'uses CatalogSource olm/community'],
  [
    'CloneSet a: {spec: {template: {spec: {containers: [{envFrom: [{secretRef: {name: env}}]}]}}}}',
    'reads-env Secret shop/env?',
  ],
])('%s', (yaml, expected) => {
  expect(referencesOf(yaml).join(', ')).toBe(expected);
});

it("names only kinds that are known, but for plugins' own", () => {
  const known = new Set(KNOWN_KINDS.map(({ key }) => key));
  const targets = OPERATOR_ROWS.flatMap(({ group, row }) =>
    (row.references ?? []).flatMap(({ to }) => to.map((kind) => (kind.includes('/') ? kind : `${group}/${kind}`))),
  );
  expect(targets.filter((kind) => !known.has(kind))).toEqual(['barmancloud.cnpg.io/ObjectStore']);
  expect(known.size).toBe(KNOWN_KINDS.length);
});

it('takes a spec and status of the wrong type in every kind', () => {
  for (const { key } of OPERATOR_ROWS) {
    for (const value of [null, 7, 'text', [null], { phase: {}, conditions: [7], routes: 7 }]) {
      const object = new Field({ kind: splitKindKey(key).kind, spec: value, status: value });
      expect(JSON.stringify(catalog.get(key).health?.(object))).not.toMatch(/undefined|NaN|\[object/);
    }
  }
});

describe('an absent target', () => {
  const route = (name: string): string => `IngressRoute a: {spec: {routes: [{middlewares: [{name: ${name}}]}]}}\n`;

  it.each([
    [route('gzip'), [], ['warning missing-reference spec.routes[0].middlewares[0].name']],
    [`${route('gzip')}traefik.containo.us/Middleware gzip: {}`, ['uses Middleware gzip'], []],
    [`${route('my-team-gzip@kubernetescrd')}Middleware my-team/gzip: {}`, ['uses Middleware gzip'], []],
  ])('%s', (yaml, edges, findings) => {
    expect(inspect(yaml, undefined, { complete: true })).toMatchObject({
      edges: expect.arrayContaining(edges),
      findings,
    });
  });

  it('has no edge when the object is in the other API group', () => {
    expect(inspect(`${route('gzip')}traefik.containo.us/Middleware gzip: {}`).edges).toEqual(['uses Middleware gzip']);
  });

  it.each([
    ['a manifest will make it', undefined, 0],
    ['an applied ExternalSecret has failed to make it', 'uid', 1],
  ])('when %s', (_, uid, count) => {
    const objects = fixture('TLSStore a: {spec: {defaultCertificate: {secretName: tls}}}\nExternalSecret tls: {}').map(
      (object) => ({ ...object, metadata: { ...object.metadata, uid: uid && object.kind } }),
    );
    expect(clusterOf(objects, { complete: true }).read().findingsOf('traefik.io/TLSStore/shop/a')).toHaveLength(count);
  });
});
