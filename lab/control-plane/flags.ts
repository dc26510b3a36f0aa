import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPONENT_GROUP, type Credentials } from './credentials';

/** How long a Node may be silent before it counts as lost. A real cluster waits 50 s. */
export const NODE_GRACE_SECONDS = 16;

export interface Layout {
  folder: string;
  port: number;
  etcd: string;
  etcdPeer: string;
  auditLog: string;
  egressSocket: string;
  credentials: Credentials;
}

export function etcdFlags({ folder, etcd, etcdPeer }: Layout): string[] {
  return [
    `--data-dir=${join(folder, 'etcd')}`,
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${etcdPeer}`,
    `--initial-advertise-peer-urls=${etcdPeer}`,
    `--initial-cluster=default=${etcdPeer}`,
    '--unsafe-no-fsync',
    // The default of 2 GB is too little for the benchmark's largest cluster.
    `--quota-backend-bytes=${8 * 2 ** 30}`,
    // As kubeadm sets it. These notifications are most of what an idle lab does.
    '--experimental-watch-progress-notify-interval=5s',
  ];
}

export function apiServerFlags(layout: Layout, controllers: boolean, auditBodiesOf?: readonly string[]): string[] {
  const { credentials } = layout;
  return [
    `--etcd-servers=${layout.etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${layout.port}`,
    '--endpoint-reconciler-type=none',
    `--cert-dir=${credentials.certificateFolder}`,
    `--token-auth-file=${credentials.tokenFile}`,
    '--authorization-mode=RBAC',
    '--service-account-issuer=https://kubernetes.default.svc.cluster.local',
    `--service-account-key-file=${credentials.serviceAccountKey}`,
    `--service-account-signing-key-file=${credentials.serviceAccountKey}`,
    '--service-cluster-ip-range=10.96.0.0/16',
    '--allow-privileged',
    '--profiling=false',
    // With it, a watch from no resourceVersion waits for etcd's progress, which etcd 3.4.16 cannot report on request.
    '--feature-gates=WatchList=false',
    `--audit-log-path=${layout.auditLog}`,
    `--audit-policy-file=${writeAuditPolicy(layout, auditBodiesOf)}`,
    `--egress-selector-config-file=${writeEgressSelector(layout)}`,
    '--enable-aggregator-routing',
    '--kubelet-preferred-address-types=InternalIP',
    // With no controller to make default ServiceAccounts, this plugin would refuse every pod.
    ...(controllers ? [] : ['--disable-admission-plugins=ServiceAccount']),
  ];
}

export function controllerManagerFlags({ credentials }: Layout): string[] {
  return [
    ...componentFlags(credentials.kubeconfigFor('system:kube-controller-manager')),
    `--service-account-private-key-file=${credentials.serviceAccountKey}`,
    `--root-ca-file=${credentials.certificateFile}`,
    // The default is under /usr/libexec, which it would create.
    '--flex-volume-plugin-dir=flex-volumes',
    `--node-monitor-grace-period=${NODE_GRACE_SECONDS}s`,
    '--node-monitor-period=1s',
    '--pvclaimbinder-sync-period=3s',
    '--horizontal-pod-autoscaler-sync-period=3s',
    '--horizontal-pod-autoscaler-cpu-initialization-period=0s',
    '--horizontal-pod-autoscaler-initial-readiness-delay=0s',
    '--horizontal-pod-autoscaler-downscale-stabilization=30s',
  ];
}

export function schedulerFlags({ credentials }: Layout): string[] {
  return componentFlags(credentials.kubeconfigFor('system:kube-scheduler'));
}

function componentFlags(kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    '--secure-port=0',
    '--leader-elect=false',
    '--kube-api-qps=200',
    '--kube-api-burst=400',
  ];
}

function writeAuditPolicy({ folder }: Layout, resources?: readonly string[]): string {
  return writeJson(join(folder, 'audit-policy.json'), {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    omitStages: ['RequestReceived'],
    rules: [
      { level: 'None', users: ['system:apiserver'] },
      { level: 'None', userGroups: [COMPONENT_GROUP] },
      ...(resources ? [{ level: 'RequestResponse', resources: [{ group: '', resources }] }] : []),
      { level: 'Metadata' },
    ],
  });
}

function writeEgressSelector({ folder, egressSocket }: Layout): string {
  const connection = { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName: egressSocket } } };
  return writeJson(join(folder, 'egress-selector.json'), {
    apiVersion: 'apiserver.k8s.io/v1beta1',
    kind: 'EgressSelectorConfiguration',
    // "cluster" carries calls to Services, pods and Nodes; "controlplane" those to a webhook's URL.
    egressSelections: ['cluster', 'controlplane'].map((name) => ({ name, connection })),
  });
}

function writeJson(path: string, value: object): string {
  writeFileSync(path, JSON.stringify(value));
  return path;
}
