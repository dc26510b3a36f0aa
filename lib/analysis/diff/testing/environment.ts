/** One application, as a chart or an overlay would render it for a namespace. `hash` is a generated ConfigMap's suffix. */
function environment(namespace: string, hash: string): string {
  const metadata = (name: string, more = '') => `metadata: {name: ${name}, namespace: ${namespace}, ${more}}`;
  return `
{apiVersion: v1, kind: Namespace, metadata: {name: ${namespace}, labels: {team: shop}}}
---
apiVersion: apps/v1
kind: Deployment
${metadata('web', `labels: {app.kubernetes.io/instance: shop-${namespace}, helm.sh/chart: web-${hash}}`)}
spec:
  replicas: 1
  selector: {matchLabels: {app: web, app.kubernetes.io/instance: shop-${namespace}}}
  template:
    metadata:
      labels: {app: web, app.kubernetes.io/instance: shop-${namespace}}
      annotations: {checksum/config: ${hash}}
    spec:
      containers:
        - name: web
          image: example.com/web:1
          args: [--namespace=${namespace}, --certificate=${namespace}/db]
          resources: {requests: {cpu: 100m}}
          envFrom: [{configMapRef: {name: settings-${hash}}}, {secretRef: {name: db}}]
          env:
            - {name: DB, value: "db.${namespace}.svc.cluster.local:5432"}
            - {name: SELF, value: "http://web.${namespace}:80"}
            - {name: WATCH_NAMESPACE, value: ${namespace}}
            - {name: REPORTS, value: reports.prod.svc}
            - {name: LOG_LEVEL, value: info}
---
{apiVersion: v1, kind: ConfigMap, ${metadata(`settings-${hash}`)}, data: {mode: fast, url: "http://web.${namespace}.svc"}}
---
{apiVersion: v1, kind: Secret, ${metadata('db')}, stringData: {password: of-${namespace}}}
---
{apiVersion: v1, kind: Service, ${metadata('web')}, spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
${metadata('web')}
spec: {rules: [{host: web.${namespace}.example.com}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
${metadata('web')}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
  - {kind: ServiceAccount, name: default, namespace: ${namespace}}
  - {kind: Group, name: "system:serviceaccounts:${namespace}"}
---
apiVersion: batch/v1
kind: Job
${metadata('migrate')}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: example.com/migrate:1}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
${metadata('db')}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: example.com/db:1}]}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
${metadata('uploads')}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
{apiVersion: v1, kind: Pod, ${metadata('debug')}, spec: {containers: [{name: shell, image: example.com/shell:1}]}}
`;
}

export const STAGING = environment('staging', 'b2h4k5m6t7');
export const PROD = environment('prod', 'c8d9f2g4h5');
