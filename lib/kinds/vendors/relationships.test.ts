import { expect, it } from 'vitest';
import { conventionalNames } from '@/lib/kinds/conventions';
import { casesIn, fixture, inspect } from '@/lib/kinds/testing/fixture';
import { describeRelationships } from '@/lib/kinds/testing/relationship-cases';
import { SPEC_TEMPLATE } from '@/lib/kinds/workloads/template/template';
import { VENDOR_KINDS } from '.';
import { helmRelease } from './helm';

const FLUX_PROVIDER = 'notification.toolkit.fluxcd.io/Provider';
const FLUX_RELEASE = 'helm.toolkit.fluxcd.io/HelmRelease';
const MACHINE = 'infrastructure.cluster.x-k8s.io/DockerMachine';

const objects = fixture(`
Kustomization apps:
  spec:
    sourceRef: {kind: GitRepository, name: main, namespace: flux}
    dependsOn: [{name: base}]
    postBuild: {substituteFrom: [{kind: Secret, name: vars, optional: true}]}
  status: {inventory: {entries: [{id: shop_web_apps_Deployment}]}}
${FLUX_RELEASE} web:
  spec:
    chart: {spec: {sourceRef: {kind: GitRepository, name: main}}}
    dependsOn: [{name: db}]
    valuesFrom: [{kind: ConfigMap, name: vars}]
  status: {helmChart: shop/web}
HelmChart flux/web: {}
Service chart: {metadata: {labels: {helm.toolkit.fluxcd.io/name: web, helm.toolkit.fluxcd.io/namespace: shop}}}
HelmChart web, ImageUpdateAutomation web: {spec: {sourceRef: {kind: GitRepository, name: main}}}
ImagePolicy web: {spec: {imageRepositoryRef: {name: web, namespace: flux}}}
Alert chat: {spec: {providerRef: {name: chat}}}
GitRepository main, GitRepository flux/main, Kustomization base, Kustomization flux/base, Secret vars, ConfigMap vars: {}
${FLUX_RELEASE} db, ImageRepository web, ImageRepository flux/web, ${FLUX_PROVIDER} chat, ${FLUX_PROVIDER} flux/chat: {}

Application web: {spec: {project: team}, status: {controllerNamespace: argocd, resources: [{kind: Service, namespace: shop, name: web}]}}
Rollout web: {spec: {workloadRef: {kind: Deployment, name: web}, strategy: {canary: {stableService: web}}}}
AppProject team, AppProject argocd/team, Deployment web, Deployment other/web, Service web, Service other/web: {}

Certificate web: {spec: {secretName: vars, issuerRef: {kind: ClusterIssuer, name: acme}}}
Issuer acme, ClusterIssuer acme: {}

Composition db: {spec: {pipeline: [{step: render, functionRef: {name: patch}}]}}
Function patch, Function render: {}

Machine a: {spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachine, name: a}}}
Cluster prod, Cluster other/prod, ${MACHINE} a, ${MACHINE} other/a: {}
`);

describeRelationships(
  VENDOR_KINDS,
  casesIn(objects, {
    'Kustomization apps uses GitRepository flux/main, not GitRepository main': { field: 'spec.sourceRef.name' },
    'Kustomization apps uses Kustomization base, not Kustomization flux/base': {
      field: 'spec.dependsOn[name=base].name',
    },
    'Kustomization apps uses Secret vars, not ConfigMap vars': {
      field: 'spec.postBuild.substituteFrom[0].name',
      optional: true,
    },
    [`${FLUX_RELEASE} web uses GitRepository main, not GitRepository flux/main`]: {
      field: 'spec.chart.spec.sourceRef.name',
    },
    [`${FLUX_RELEASE} web uses ${FLUX_RELEASE} db, not Kustomization base`]: { field: 'spec.dependsOn[name=db].name' },
    [`${FLUX_RELEASE} web uses ConfigMap vars, not Secret vars`]: { field: 'spec.valuesFrom[0].name' },
    [`${FLUX_RELEASE} web uses HelmChart web, not HelmChart flux/web`]: { field: 'status.helmChart' },
    [`${FLUX_RELEASE} web deploys Service chart, not Service web`]: {
      field: 'metadata.labels["helm.toolkit.fluxcd.io/name"]',
    },
    'Kustomization apps deploys Deployment web, not Deployment other/web': { field: 'status.inventory.entries' },
    'Application web deploys Service web, not Service other/web': { field: 'status.resources' },
    'HelmChart web uses GitRepository main, not GitRepository flux/main': { field: 'spec.sourceRef.name' },
    'ImageUpdateAutomation web uses GitRepository main, not GitRepository flux/main': { field: 'spec.sourceRef.name' },
    'ImagePolicy web uses ImageRepository flux/web, not ImageRepository web': { field: 'spec.imageRepositoryRef.name' },
    [`Alert chat uses ${FLUX_PROVIDER} chat, not ${FLUX_PROVIDER} flux/chat`]: { field: 'spec.providerRef.name' },
    'Application web uses AppProject argocd/team, not AppProject team': { field: 'spec.project' },
    'Rollout web governs Service web, not Service other/web': { field: 'spec.strategy.canary.stableService' },
    'Rollout web uses Deployment web, not Deployment other/web': { field: 'spec.workloadRef.name' },
    'Certificate web uses ClusterIssuer acme, not Issuer acme': { field: 'spec.issuerRef.name' },
    'Certificate web defines Secret vars, not ConfigMap vars': { field: 'spec.secretName', optional: true },
    'Composition db uses Function patch, not Function render': { field: 'spec.pipeline[step=render].functionRef.name' },
    'Machine a uses Cluster prod, not Cluster other/prod': { field: 'spec.clusterName' },
    [`Machine a uses ${MACHINE} a, not ${MACHINE} other/a`]: { field: 'spec.infrastructureRef.name' },
  }),
  { testedElsewhere: [...conventionalNames, ...SPEC_TEMPLATE.relationships, ...(helmRelease.relationships ?? [])] },
);

it("links a Crossplane resource to its provider's configuration", () => {
  const bucket = inspect(`
s3.aws.upbound.io/Bucket _/logs: {spec: {forProvider: {region: eu-west-1}, providerConfigRef: {name: default}}}
aws.upbound.io/ProviderConfig _/default, gcp.upbound.io/ProviderConfig _/default: {}`);
  expect(bucket).toMatchObject({
    edges: ['uses ProviderConfig default'],
    category: 'infrastructure',
    summary: 'eu-west-1',
  });
});

it('shortens a Flux revision for the card', () => {
  expect(
    inspect(`GitRepository main: {status: {artifact: {revision: "main@sha1:${'0123456789'.repeat(4)}"}}}`).summary,
  ).toBe('main@0123456');
});
