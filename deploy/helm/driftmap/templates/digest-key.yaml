{{- if and .Values.database.secretName (not .Values.database.digestKey.secretName) }}
{{- $name := include "driftmap.digestKeySecret" . }}
{{- $key := .Values.database.digestKey.secretKey }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace $name | dig "data" $key "" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftmap.labels" . | nindent 4 }}
  annotations:
    # The database outlives the release, and its digests can be compared only under this key.
    helm.sh/resource-policy: keep
data:
  {{ quote $key }}: {{ $kept | default (randAlphaNum 43 | b64enc) | quote }}
{{- end }}
