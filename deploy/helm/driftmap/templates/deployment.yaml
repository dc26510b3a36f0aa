{{- $auth := .Values.auth }}
{{- $env := list }}
{{- if eq $auth.mode "token" }}
  {{- $key := dict "name" (include "driftmap.tokenSecret" .) "key" $auth.token.secretKey }}
  {{- $env = list (dict "name" "DRIFTMAP_AUTH_TOKEN" "valueFrom" (dict "secretKeyRef" $key)) }}
{{- else if and (eq $auth.mode "oidc") $auth.oidc.secretName }}
  {{- $key := dict "name" $auth.oidc.secretName "key" $auth.oidc.secretKey }}
  {{- $env = list (dict "name" "DRIFTMAP_OIDC_CLIENT_SECRET" "valueFrom" (dict "secretKeyRef" $key)) }}
{{- end }}
{{- $database := .Values.database }}
{{- if $database.secretName }}
  {{- $key := dict "name" $database.secretName "key" $database.secretKey }}
  {{- $env = append $env (dict "name" "DRIFTMAP_HISTORY_URL" "valueFrom" (dict "secretKeyRef" $key)) }}
  {{- $env = append $env (dict "name" "DRIFTMAP_REPLICA_HOST" "valueFrom" (dict "fieldRef" (dict "fieldPath" "status.podIP"))) }}
{{- end }}
{{- $kubeconfig := .Values.kubeconfig }}
{{- if $kubeconfig.secretName }}
  {{- $env = append $env (dict "name" "KUBECONFIG" "value" (printf "/kubeconfig/%s" $kubeconfig.secretKey)) }}
{{- end }}
{{- $annotations := deepCopy .Values.podAnnotations }}
{{- with .Values.config }}
  {{- $_ := set $annotations "checksum/config" (toYaml . | sha256sum) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "driftmap.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $database.secretName }}
    type: RollingUpdate
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
    {{- else }}
    # The volume has one writer.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "driftmap.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "driftmap.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "driftmap.serviceAccount" . | quote }}
      automountServiceAccountToken: true
      # Kubernetes would set DRIFTMAP_PORT for this chart's own Service.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        {{- include "driftmap.podSecurityContext" . | nindent 8 }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "driftmap.selector" . | nindent 14 }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: driftmap
          image: {{ include "driftmap.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "driftmap.args" . | nindent 12 }}
          {{- with concat $env .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: http, containerPort: 4380 }
            - { name: metrics, containerPort: 9090 }
            {{- if $database.secretName }}
            - { name: replicas, containerPort: 4381 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # Patient, since a restart means listing the whole cluster again.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if $database.secretName }}
            - { name: digest-key, mountPath: /digest-key, readOnly: true }
            {{- end }}
            {{- if $kubeconfig.secretName }}
            - { name: kubeconfig, mountPath: /kubeconfig, readOnly: true }
            {{- end }}
            {{- if .Values.config }}
            - { name: config, mountPath: /etc/driftmap, readOnly: true }
            {{- end }}
            {{- if include "driftmap.tours" . }}
            - { name: tours, mountPath: /tours, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if include "driftmap.hasClaim" . }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "driftmap.name" .) | quote }}
          {{- else }}
          emptyDir:
            sizeLimit: {{ .Values.persistence.size }}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- if $database.secretName }}
        - name: digest-key
          secret:
            secretName: {{ include "driftmap.digestKeySecret" . | quote }}
        {{- end }}
        {{- with $kubeconfig.secretName }}
        - name: kubeconfig
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- if .Values.config }}
        - name: config
          configMap:
            name: {{ include "driftmap.name" . }}
        {{- end }}
        {{- with include "driftmap.tours" . }}
        - name: tours
          configMap:
            name: {{ quote . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
