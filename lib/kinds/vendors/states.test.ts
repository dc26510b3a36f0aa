import { expect, it } from 'vitest';
import { conditions, minutesAgo, healthOfObject } from '@/lib/analysis/health/testing/objects';

const KUSTOMIZATION = 'kustomize.toolkit.fluxcd.io/Kustomization';
const APPLICATION = 'argoproj.io/Application';
const ROLLOUT = 'argoproj.io/Rollout';
const CERTIFICATE = 'cert-manager.io/Certificate';
const BUCKET = 's3.aws.upbound.io/Bucket';
const app = (health: string, sync: string) => `health: {status: ${health}}, sync: {status: ${sync}}`;

it.each([
  [KUSTOMIZATION, '', conditions('Ready=True/ReconciliationSucceeded@2'), 'converged'],
  [
    KUSTOMIZATION,
    '',
    `observedGeneration: 1, ${conditions('Ready=False/BuildFailed@2 Reconciling=True@2')}`,
    'degraded',
  ],
  [KUSTOMIZATION, '', conditions('Ready=False/DependencyNotReady@2'), 'progressing'],
  [KUSTOMIZATION, '', conditions('Ready=False/BuildFailed@1'), 'progressing'],
  [KUSTOMIZATION, 'suspend: true', conditions('Ready=False/BuildFailed'), 'suspended'],
  ['source.toolkit.fluxcd.io/HelmRepository', 'type: oci', '', 'static'],
  ['notification.toolkit.fluxcd.io/Alert', '', '', 'static'],
  [APPLICATION, '', app('Healthy', 'Synced'), 'converged'],
  [APPLICATION, '', app('Healthy', 'OutOfSync'), 'progressing'],
  [APPLICATION, '', app('Degraded', 'Synced'), 'degraded'],
  [APPLICATION, '', app('Healthy', 'Unknown'), 'unknown'],
  [APPLICATION, '', `${app('Healthy', 'OutOfSync')}, operationState: {phase: Failed}`, 'degraded'],
  [APPLICATION, '', `${app('Healthy', 'Synced')}, operationState: {phase: Failed}`, 'converged'],
  [APPLICATION, '', `${app('Healthy', 'Unknown')}, conditions: [{type: ComparisonError}]`, 'degraded'],
  [
    'argoproj.io/ApplicationSet',
    '',
    conditions('ErrorOccurred=False ParametersGenerated=True ResourcesUpToDate=True'),
    'converged',
  ],
  ['argoproj.io/ApplicationSet', '', conditions('ErrorOccurred=True'), 'degraded'],
  [ROLLOUT, '', 'phase: Healthy, observedGeneration: "2"', 'converged'],
  [ROLLOUT, '', 'phase: Healthy, observedGeneration: "1"', 'progressing'],
  [ROLLOUT, '', 'phase: Paused', 'suspended'],
  [ROLLOUT, '', conditions('Progressing=False/RolloutAborted'), 'degraded'],
  ['argoproj.io/AnalysisRun', '', 'phase: Inconclusive', 'unknown'],
  [CERTIFICATE, '', `notAfter: ${minutesAgo(-1)}, ${conditions('Ready=True')}`, 'converged'],
  [CERTIFICATE, '', `notAfter: ${minutesAgo(1)}, ${conditions('Ready=True')}`, 'degraded'],
  [CERTIFICATE, '', conditions('Ready=False/DoesNotExist Issuing=True'), 'progressing'],
  [CERTIFICATE, '', `lastFailureTime: ${minutesAgo(1)}, ${conditions('Ready=True Issuing=False/Failed')}`, 'degraded'],
  ['cert-manager.io/CertificateRequest', '', conditions('Approved=True'), 'progressing'],
  ['cert-manager.io/CertificateRequest', '', conditions('Denied=True'), 'degraded'],
  ['acme.cert-manager.io/Order', '', 'state: ready', 'progressing'],
  [BUCKET, 'forProvider: {}', conditions('Synced=True Ready=True'), 'converged'],
  [BUCKET, 'forProvider: {}', conditions('Synced=True'), 'progressing'],
  ['aws.upbound.io/ProviderConfig', '', 'users: 2', 'static'],
  ['pkg.crossplane.io/Provider', '', conditions('Installed=True'), 'progressing'],
  ['pkg.crossplane.io/ProviderRevision', 'desiredState: Inactive', conditions('Healthy=False'), 'static'],
  ['cluster.x-k8s.io/Cluster', '', `phase: Provisioned, ${conditions('Ready=True')}`, 'converged'],
  ['cluster.x-k8s.io/Cluster', '', 'phase: Provisioning, failureReason: InvalidConfiguration', 'degraded'],
  ['cluster.x-k8s.io/Machine', '', 'phase: Provisioned', 'progressing'],
  ['cluster.x-k8s.io/MachineDeployment', 'replicas: 3', 'phase: Running, readyReplicas: 2', 'progressing'],
  ['cluster.x-k8s.io/MachineHealthCheck', '', 'expectedMachines: 3, currentHealthy: 2', 'degraded'],
  ['gloo.solo.io/Upstream', '', 'statuses: {gloo-system: {state: 2}}', 'degraded'],
  ['promoter.argoproj.io/CommitStatus', '', `phase: failure, ${conditions('Ready=True')}`, 'converged'],
  [
    'promoter.argoproj.io/ChangeTransferPolicy',
    '',
    `active: {dry: {sha: a}}, proposed: {dry: {sha: b}}, ${conditions('Ready=True')}`,
    'progressing',
  ],
])('%s with spec {%s} and status {%s} is %s', (key, spec, status, state) => {
  const [group = '', kind = ''] = key.split('/');
  expect(
    healthOfObject(`${group}/v1`, kind, `metadata: {generation: 2}\nspec: {${spec}}\nstatus: {${status}}`).state,
  ).toBe(state);
});

it("takes Flux's default generation of -1 as never observed", () => {
  expect(
    healthOfObject('source.toolkit.fluxcd.io/v1', 'GitRepository', 'status: {observedGeneration: -1}').reason,
  ).toBe('No controller has observed it');
});
