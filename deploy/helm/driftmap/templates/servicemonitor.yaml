{{- if .Values.serviceMonitor.enabled }}
# The metrics port asks for no sign-in, so it stays off the Service that may be exposed.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "driftmap.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftmap.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "driftmap.selector" . | nindent 4 }}
  ports:
    - { name: metrics, port: 9090, targetPort: metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "driftmap.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "driftmap.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "driftmap.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      # Otherwise the pod's own namespace would replace that of a finding.
      honorLabels: true
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
