{{/* Short enough to take a suffix and still be the name of a Service. */}}
{{- define "driftmap.name" -}}
{{- ternary .Release.Name (printf "%s-driftmap" .Release.Name) (contains "driftmap" .Release.Name) | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{/* For roles, which lie outside the release's namespace and must not collide with those of another release. */}}
{{- define "driftmap.roleName" -}}
{{ include "driftmap.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "driftmap.selector" -}}
app.kubernetes.io/name: driftmap
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "driftmap.labels" -}}
{{ include "driftmap.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "driftmap.metadata" -}}
name: {{ include "driftmap.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "driftmap.labels" . | nindent 2 }}
{{- end }}

{{- define "driftmap.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{ .Values.serviceAccount.name | default (include "driftmap.name" .) }}
{{- else -}}
{{ required "serviceAccount.name is needed when serviceAccount.create is false." .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "driftmap.image" -}}
{{- $repository := required "image.repository is needed: build deploy/Dockerfile, push it, and name it there." .Values.image.repository -}}
{{- if .Values.image.digest -}}
{{ $repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{- define "driftmap.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl | trimSuffix "/" }}
{{- else if .Values.ingress.enabled -}}
{{ ternary "https" "http" .Values.ingress.tls.enabled }}://{{ .Values.ingress.host }}
{{- end }}
{{- end }}

{{- define "driftmap.tokenSecret" -}}
{{ .Values.auth.token.secretName | default (include "driftmap.name" .) }}
{{- end }}

{{/* The ConfigMap of the team's walkthroughs. Empty without any. */}}
{{- define "driftmap.tours" -}}
{{- if .Values.tours.files }}{{ include "driftmap.name" . }}-tours{{ else }}{{ .Values.tours.existingConfigMap }}{{ end }}
{{- end }}

{{- define "driftmap.digestKeySecret" -}}
{{ .Values.database.digestKey.secretName | default (printf "%s-digest" (include "driftmap.name" .)) }}
{{- end }}

{{/* Not empty if /data is on a claim. */}}
{{- define "driftmap.hasClaim" -}}
{{- if and .Values.persistence.enabled (not .Values.database.secretName) }}true{{ end }}
{{- end }}

{{/* OpenShift's restricted SCC refuses ids outside the namespace's range, and fills in its own. */}}
{{- define "driftmap.podSecurityContext" -}}
{{- $setting := toString .Values.openshift }}
{{- if or (eq $setting "true") (and (eq $setting "auto") (.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}
{{- omit .Values.podSecurityContext "runAsUser" "runAsGroup" "fsGroup" | toYaml }}
{{- else }}
{{- toYaml .Values.podSecurityContext }}
{{- end }}
{{- end }}
