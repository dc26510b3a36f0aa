// The same three objects as a folder of manifests, a kustomization with a patch, and a chart.
const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: example.com/web:1
`;

const KEPT = `apiVersion: v1
kind: ConfigMap
metadata:
  name: kept
  annotations:
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
`;

function settings(data: Record<string, string>): string {
  const lines = Object.entries(data).map(([key, value]) => `  ${key}: ${value}\n`);
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n${lines.join('')}`;
}

/** The files that set the colour. Flux upgrades a chart from git only when its version changes. */
export function coloured(colour: string, chartVersion: string): Record<string, string> {
  return {
    'plain/settings.yaml': settings({ colour, size: 'small' }),
    'overlay/colour.yaml': settings({ colour }),
    'chart/templates/settings.yaml': settings({ colour, size: '{{ .Values.size }}' }),
    'chart/Chart.yaml': `{ apiVersion: v2, name: web, version: ${chartVersion} }\n`,
  };
}

/** With a `password`, the chart also uses it as a label value, which the API server refuses and quotes. */
const LEAK = `{{- with .Values.password }}
apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  password: {{ quote . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: refused
  labels:
    word: {{ quote . }}
{{- end }}
`;

export const FILES: Record<string, string> = {
  ...coloured('green', '1.0.0'),
  ...Object.fromEntries(
    ['plain', 'base', 'chart/templates'].flatMap((folder) => [
      [`${folder}/web.yaml`, DEPLOYMENT],
      [`${folder}/kept.yaml`, KEPT],
    ]),
  ),
  'base/settings.yaml': settings({ colour: 'grey', size: '${SIZE:=small}' }),
  'base/kustomization.yaml': 'resources: [web.yaml, settings.yaml, kept.yaml]\n',
  'overlay/kustomization.yaml': 'resources: [../base]\npatches:\n  - path: colour.yaml\n',
  'chart/values.yaml': 'size: small\n',
  'chart/templates/leak.yaml': LEAK,
};
