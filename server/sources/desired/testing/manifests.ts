export const MARKER = 'marker-7Qx-value';

/** Strings with characters that are special to shells, JSON or YAML. */
export const AWKWARD = {
  empty: '',
  quotes: `it's "quoted" \\ and '\\''`,
  shell: '$(touch made) `id` $HOME; !! * ~ %s',
  'app.yaml': 'a: 1\n\tb: [2]\r\n',
  unicode: 'ü 日本 🙂 \u202e \u0085 \ufeff \u001b[2J',
  '-n': 'true',
};

const json = (value: unknown) =>
  JSON.stringify(value, undefined, 2).replace(
    /[\u0085\ufeff]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const configMap = (namespace: string, data: Record<string, string | undefined>) =>
  json({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app', namespace }, data });

export const secret = (name: string, namespace: string, stringData: Record<string, string>) =>
  json({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, stringData });

export const deployment = (namespace = '') => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: "${namespace}", creationTimestamp: null, labels: {} }
spec:
  replicas: 2
  strategy: { type: Recreate }
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      hostNetwork: false
      volumes: []
      containers:
        - name: app
          image: example.com/web:1
          args: [--fast, --port=80]
          env: [{ name: MODE, value: live }, { name: EMPTY, value: "" }]
          ports: [{ containerPort: 53 }, { containerPort: 53, protocol: UDP }]
          resources: { limits: { cpu: 1000m, memory: 3072Mi }, requests: { cpu: 0.1, memory: 1Mi } }
          readinessProbe: { httpGet: { path: /ready, port: 53 }, initialDelaySeconds: 0 }
          securityContext: { allowPrivilegeEscalation: false, runAsNonRoot: true }
`;

/** Objects that the server, admission or a controller changes. The webhook has no rules, and so is never called. */
export const QUIET = `
apiVersion: v1
kind: Pod
metadata: { name: bare }
spec:
  tolerations: [{ key: spot, operator: Exists }]
  containers: [{ name: app, image: example.com/web:1 }]
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec: { type: NodePort, clusterIP: "", selector: { app: web }, ports: [{ port: 53, nodePort: null }] }
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 3
  maxReplicas: 3
  targetCPUUtilizationPercentage: 70
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  replicas: 0
  selector: { matchLabels: { app: db } }
  template: { metadata: { labels: { app: db } }, spec: { serviceAccount: default, containers: [{ name: db, image: db }] } }
  volumeClaimTemplates: [{ metadata: { name: data }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1024Mi } } } }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: quiet }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { rbac.authorization.k8s.io/aggregate-to-view: "true" } }] }
rules: []
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: quiet }
webhooks:
  - name: quiet.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { caBundle: Cg==, service: { name: web, namespace: quiet } }
`;

export const GADGET_CRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: gadgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Gadget, plural: gadgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                memory: { x-kubernetes-int-or-string: true, pattern: "^[0-9.]+([KMGTPE]i|[numkMGTPE])?$" }
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [id]
                  items:
                    type: object
                    required: [id]
                    properties: { id: { type: string }, size: { type: string }, mode: { type: string, default: auto }, group: { type: string, default: "" } }
`;

export const GADGET = `
apiVersion: example.com/v1
kind: Gadget
metadata: { name: one }
spec: { memory: 1024Mi, parts: [{ id: a, size: 2048Mi }, { id: b }] }
`;

const app = {
  name: 'app',
  image: 'example.com/web:2',
  args: ['--slow'],
  readinessProbe: null,
  livenessProbe: { exec: { command: ['true'] } },
  env: [{ name: 'MODE', value: null, valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
  securityContext: { allowPrivilegeEscalation: null },
};
const spec = { containers: [app, { name: 'debug', image: 'busybox' }], tolerations: [{ operator: 'Exists' }] };

/** A strategic patch of `deployment`, with an edit of each sort. */
export const HAND_EDITS = { spec: { strategy: { type: 'RollingUpdate' }, template: { spec } } };
