// The healthy application that each fault is staged in, and the harmless changes around the fault.
import { manifest } from '@/lab/scenarios/manifests';

const RESOURCES = { requests: { cpu: '10m', memory: '32Mi' }, limits: { cpu: '100m', memory: '128Mi' } };
const probe = { httpGet: { path: '/healthz', port: 'http' }, periodSeconds: 2 };

function deployment(name: string, container: object, pod: object): object {
  const app = {
    name: 'app',
    image: `registry.example.com/${name}:1.0`,
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: RESOURCES,
    readinessProbe: probe,
    livenessProbe: probe,
    ...container,
  };
  const template = {
    metadata: { labels: { app: name, tier: name } },
    spec: { terminationGracePeriodSeconds: 1, containers: [app], ...pod },
  };
  return manifest('apps/v1', 'Deployment', name, {
    spec: { replicas: 2, selector: { matchLabels: { app: name } }, template },
  });
}

function service(name: string): object {
  const spec = { selector: { app: name, tier: name }, ports: [{ name: 'http', port: 80, targetPort: 'http' }] };
  return manifest('v1', 'Service', name, { spec });
}

/** `web` calls `api`. With `pool`, web runs only on the Nodes that have that label. */
export function application(pool?: string): object[] {
  const env = [
    { name: 'API_URL', value: 'http://api:80' },
    { name: 'MODE', valueFrom: { configMapKeyRef: { name: 'settings', key: 'mode' } } },
    { name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'access', key: 'token' } } },
  ];
  const backend = { service: { name: 'web', port: { number: 80 } } };
  return [
    manifest('v1', 'ServiceAccount', 'web'),
    manifest('v1', 'ConfigMap', 'settings', { data: { mode: 'fast', motto: 'hello' } }),
    manifest('v1', 'ConfigMap', 'pages', { data: { 'index.html': 'hello' } }),
    manifest('v1', 'ConfigMap', 'notes', { data: { note: 'one' } }),
    manifest('v1', 'Secret', 'access', { stringData: { token: 'not-a-real-token', spare: 'unused' } }),
    deployment('api', {}, {}),
    deployment(
      'web',
      { env, volumeMounts: [{ name: 'pages', mountPath: '/pages' }] },
      {
        serviceAccountName: 'web',
        volumes: [{ name: 'pages', configMap: { name: 'pages' } }],
        ...(pool !== undefined && { nodeSelector: { pool } }),
      },
    ),
    service('api'),
    service('web'),
    manifest('networking.k8s.io/v1', 'Ingress', 'web', {
      spec: { rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }] },
    }),
  ];
}

const merge = (object: string, patch: object): string => `patch ${object} --type=merge -p ${JSON.stringify(patch)}`;

/** kubectl commands. `n` makes each run a distinct change. Those with `rollsOut` replace web's pods. */
export const HARMLESS: readonly { command: (n: number) => string; rollsOut?: true }[] = [
  { command: (n) => `annotate --overwrite deployment/web ticket=${n}` },
  { command: (n) => `label --overwrite service/web team=t${n}` },
  { command: (n) => merge('configmap/settings', { data: { motto: `hello-${n}` } }) },
  { command: (n) => merge('configmap/settings', { data: { [`extra${n}`]: 'on' } }) },
  { command: (n) => merge('configmap/notes', { data: { note: `note-${n}` } }) },
  { command: (n) => merge('secret/access', { stringData: { spare: `unused-${n}` } }) },
  { command: (n) => `create configmap scratch-${n} --from-literal=a=b` },
  { command: (n) => merge('deployment/web', { spec: { revisionHistoryLimit: 10 + n } }) },
  { command: (n) => `label --overwrite namespace NAMESPACE cost-centre=c${n}` },
  { command: (n) => `annotate --overwrite ingress/web note=${n}` },
  { command: (n) => `set env deployment/web TRACE_${n}=on`, rollsOut: true },
  { command: (n) => `set image deployment/web app=registry.example.com/web:1.${n}`, rollsOut: true },
];
