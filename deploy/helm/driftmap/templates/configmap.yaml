{{- if .Values.config }}
{{- range .Values.config.notify }}
  {{- if and .url (or (ne (.format | default "json") "alertmanager") (contains "@" .url)) }}
    {{- fail "config goes into a ConfigMap, and a webhook's URL is a secret. Use urlEnv with extraEnv's secretKeyRef, or urlFile." }}
  {{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "driftmap.metadata" . | nindent 2 }}
data:
  driftmap.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
{{- end }}
