apiVersion: v1
kind: Service
metadata:
  name: reviews
  labels: { app: reviews, app.kubernetes.io/part-of: shop }
spec:
  selector: { app: reviews }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reviews
  labels: { app: reviews, app.kubernetes.io/part-of: shop }
spec:
  replicas: {{ .Values.replicas }}
  # No old pod outlives a bad upgrade, so that one is an outage.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: reviews }
  template:
    metadata:
      labels: { app: reviews, app.kubernetes.io/part-of: shop }
      annotations: { lab.driftmap/memory: 150Mi }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 10001 }
      containers:
        - name: reviews
          image: registry.example.com/shop/reviews:{{ .Chart.AppVersion }}
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: CATALOG_URL, value: 'http://catalog.{{ .Release.Namespace }}.svc.cluster.local' }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          resources:
            requests: { cpu: 50m, memory: 96Mi }
            limits:
              memory: {{ .Values.memoryLimit }}
