// Hand edits that can only be undone together, and the appliers that must still work afterwards.
import type { Lab } from '@/lab/lab';
import type { DeclarationSource } from '@/lib/analysis/drift/report';
import { chart, patch } from './tools';

/** The next version changes every field that `EDITS` touches, and drops two of them. */
export const manifests = (namespace: string, version: 1 | 2) => `
apiVersion: v1
kind: Service
metadata: { name: web, namespace: ${namespace} }
spec: { selector: { app: web, v: "${version}" }, ports: [{ name: http, port: 8${version - 1}, targetPort: 808${version} }] }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web, namespace: ${namespace} }
data: { only: "${version}" }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: ${namespace} }
spec:
  replicas: 0
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      volumes: [{ name: files, configMap: { name: files-${version} } }]
      containers:
        - name: app
          image: example.com/web:${version}
          env: [{ name: HOST, value: db${version} }, ${version === 1 ? '{ name: OLD, value: x },' : ''} { name: URL, value: "//$(HOST)" }]
          resources: { limits: { memory: ${version}Gi }, requests: { memory: ${version}00Mi${version === 1 ? ', cpu: 100m' : ''} } }
          volumeMounts: [{ name: files, mountPath: /files, subPath: v${version} }]
`;

const POD = '/spec/template/spec';
const APP = `${POD}/containers/0`;

export const EDITS = [
  patch('service/web', [
    { op: 'replace', path: '/spec/ports/0/port', value: 8000 },
    { op: 'add', path: '/spec/selector/canary', value: 'yes' },
  ]),
  patch('configmap/web', { data: { only: 'edited' } }),
  patch('deployment/web', [
    { op: 'replace', path: `${APP}/image`, value: 'example.com/web:edited' },
    { op: 'replace', path: `${APP}/resources`, value: { limits: { memory: '64Mi' }, requests: { memory: '32Mi' } } },
    { op: 'replace', path: `${POD}/volumes/0/name`, value: 'renamed' },
    { op: 'replace', path: `${APP}/volumeMounts/0`, value: { name: 'renamed', mountPath: '/elsewhere' } },
    { op: 'remove', path: `${APP}/env/1` },
    { op: 'remove', path: `${APP}/env/0` },
    { op: 'add', path: `${APP}/env/0`, value: { name: 'DEBUG', value: '1' } },
    { op: 'add', path: `${APP}/env/-`, value: { name: 'TRACE', value: '1' } },
  ]),
];

type Applier = {
  declaration: DeclarationSource['type'];
  apply: (lab: Lab, namespace: string, text: string) => Promise<string>;
};

const kubectl = (declaration: Applier['declaration'], ...flags: string[]): Applier => ({
  declaration,
  apply: (lab, _, input) => lab.kubectl(['apply', ...flags, '-f', '-'], { input }),
});

const helm = (...flags: string[]): Applier => ({
  declaration: 'helm',
  apply: async (lab, namespace, text) =>
    lab.helm(['upgrade', '--install', 'web', await chart(lab.folder, namespace, text), '-n', namespace, ...flags]),
});

/** None forces conflicts. Argo CD and Flux cannot run in the lab, so kubectl writes under their managers' names. */
export const APPLIERS = {
  'helm-4': helm(),
  'helm-client-side': helm('--server-side=false'),
  'kubectl-client-side': kubectl('last-applied'),
  'kubectl-server-side': kubectl('file', '--server-side'),
  'own-manager': kubectl('file', '--server-side', '--field-manager=deploy-job'),
  argo: kubectl('last-applied', '--field-manager=argocd-controller'),
  'argo-server-side': kubectl('file', '--server-side', '--field-manager=argocd-controller'),
  flux: kubectl('file', '--server-side', '--field-manager=kustomize-controller'),
};
