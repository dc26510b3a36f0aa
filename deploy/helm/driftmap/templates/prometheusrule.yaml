{{- if .Values.prometheusRule.enabled }}
{{- /* The Prometheus Operator names a job after its Service. Without the chart's ServiceMonitor, the job is not known. */}}
{{- $job := ternary (printf "job=\"%s-metrics\"" (include "driftmap.name" .)) "job!=\"\"" .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "driftmap.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "driftmap.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  # `max` leaves out the pod, so that an alert goes on when another replica takes a cluster over.
  groups:
    - name: driftmap
      rules:
        - alert: DriftmapErrors
          expr: max by (cluster, namespace, rule) (driftmap_findings{ {{- $job }}, severity="error"}) > 0
          for: {{ .Values.prometheusRule.errorsFor }}
          labels: { severity: critical }
          annotations:
            summary: {{ `'{{ $value }} {{ $labels.rule }} findings in {{ $labels.namespace }} of {{ $labels.cluster }}.'` }}
        - alert: DriftmapDrift
          expr: max by (cluster, namespace) (driftmap_findings{ {{- $job }}, rule="drift", severity!="info"}) > 0
          for: {{ .Values.prometheusRule.driftFor }}
          labels: { severity: warning }
          annotations:
            summary: {{ `'Objects in {{ $labels.namespace }} of {{ $labels.cluster }} differ from their declarations.'` }}
        - alert: DriftmapClusterUnreachable
          expr: max by (cluster) (driftmap_cluster_connected{ {{- $job -}} }) == 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: {{ `'Driftmap cannot read {{ $labels.cluster }}, so it would not notice an incident there.'` }}
        - alert: DriftmapAlertsNotDelivered
          expr: max by (cluster) (driftmap_failing_receivers{ {{- $job -}} }) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: {{ `'A receiver of notify does not get the alerts of {{ $labels.cluster }}. The fleet page says why.'` }}
        - alert: DriftmapHistoryImpaired
          expr: max(driftmap_history_state{ {{- $job }}, state="impaired"}) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Driftmap cannot keep all of its history. Its log says why.
        - alert: DriftmapDown
          expr: absent(driftmap_ready{ {{- $job -}} })
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: No Driftmap answers scrapes, so no cluster is watched.
{{- end }}
