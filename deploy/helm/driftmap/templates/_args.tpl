{{/* Driftmap's arguments, as a YAML list. No secret is among them. */}}
{{- define "driftmap.args" -}}
{{- $auth := .Values.auth }}
{{- $publicUrl := include "driftmap.publicUrl" . }}
{{- $args := list "--host=0.0.0.0" "--port=4380" "--metrics-port=9090" "--no-open" "--data-dir=/data" }}
{{- $flags := dict "auth" $auth.mode "session-max-age" $auth.sessionMaxAge "public-url" $publicUrl }}

{{- if .Values.history.enabled }}
  {{- $flags = merge $flags (dict "history-max-age" .Values.history.maxAge "history-max-size" .Values.history.maxSize) }}
{{- else }}
  {{- $args = append $args "--no-history" }}
{{- end }}
{{- if .Values.database.secretName }}
  {{- if not .Values.history.enabled }}
    {{- fail "database.secretName needs history.enabled." }}
  {{- end }}
  {{- $args = concat $args (list "--replica-port=4381" (printf "--digest-key-file=/digest-key/%s" .Values.database.digestKey.secretKey)) }}
{{- else if gt (int .Values.replicas) 1 }}
  {{- fail "More than one replica needs a database. Name a Secret with its URL in database.secretName." }}
{{- end }}
{{- if .Values.kubeconfig.secretName }}
  {{- $args = append $args "--context=in-cluster" }}
  {{- range .Values.kubeconfig.contexts }}
    {{- $args = append $args (printf "--also-context=%s" .) }}
  {{- else }}
    {{- fail "kubeconfig.secretName needs kubeconfig.contexts, the names of the contexts to watch." }}
  {{- end }}
{{- else if .Values.kubeconfig.contexts }}
  {{- fail "kubeconfig.contexts needs kubeconfig.secretName." }}
{{- end }}
{{- if .Values.config }}
  {{- $args = append $args "--config=/etc/driftmap/driftmap.yaml" }}
{{- end }}
{{- if include "driftmap.tours" . }}
  {{- $args = append $args "--tours=/tours" }}
{{- end }}
{{- range .Values.rbac.namespaces }}
  {{- $args = append $args (printf "--namespace=%s" .) }}
{{- end }}

{{- if eq $auth.mode "oidc" }}
  {{- $_ := required "auth.mode oidc needs publicUrl or an Ingress, for the provider to send browsers back to." $publicUrl }}
  {{- $flags = merge $flags (dict
    "oidc-issuer" (required "auth.mode oidc needs auth.oidc.issuer." $auth.oidc.issuer)
    "oidc-client-id" (required "auth.mode oidc needs auth.oidc.clientId." $auth.oidc.clientId)
    "oidc-scopes" (join "," $auth.oidc.scopes)
    "oidc-user-claim" $auth.oidc.userClaim
    "oidc-user-prefix" $auth.oidc.userPrefix
    "oidc-groups-claim" $auth.oidc.groupsClaim
    "oidc-groups-prefix" $auth.oidc.groupsPrefix) }}
{{- else if eq $auth.mode "proxy" }}
  {{- range $auth.proxy.trusted }}
    {{- $args = append $args (printf "--trusted-proxy=%s" .) }}
  {{- else }}
    {{- fail "auth.mode proxy needs auth.proxy.trusted, the CIDRs that the proxy connects from." }}
  {{- end }}
{{- end }}

{{- range $flag, $value := $flags }}
  {{- if $value }}
    {{- $args = append $args (printf "--%s=%s" $flag $value) }}
  {{- end }}
{{- end }}
{{- range .Values.extraArgs }}
  {{- if regexMatch "^--(auth-token|oidc-client-secret|history-url)(=|$)" . }}
    {{- fail "extraArgs must not hold a secret. Name a Secret in auth.token.secretName, auth.oidc.secretName or database.secretName." }}
  {{- end }}
{{- end }}
{{- concat $args .Values.extraArgs | toYaml }}
{{- end }}
