# For `promtool test rules`, beside the rendered rules.yaml.
rule_files: [rules.yaml]
tests:
  - name: A cluster moves to another replica in the middle of an incident
    interval: 1m
    input_series:
      - series: 'driftmap_findings{job="driftmap-metrics", pod="a", cluster="prod", severity="error", rule="degraded", namespace="shop"}'
        values: 2x5 stale
      - series: 'driftmap_findings{job="driftmap-metrics", pod="b", cluster="prod", severity="error", rule="degraded", namespace="shop"}'
        values: _x5 2x40
      - series: 'driftmap_findings{job="driftmap-metrics", pod="b", cluster="edge", severity="error", rule="", namespace=""}'
        values: 0x45
      - series: 'driftmap_findings{job="driftmap-metrics", pod="b", cluster="edge", severity="warning", rule="drift", namespace="shop"}'
        values: 1x45
      - series: 'driftmap_cluster_connected{job="driftmap-metrics", pod="b", cluster="edge"}'
        values: 1x20 0x25
      - series: 'driftmap_ready{job="driftmap-metrics", pod="b"}'
        values: 1x45
    alert_rule_test:
      - { eval_time: 9m, alertname: DriftmapErrors, exp_alerts: [] }
      - eval_time: 11m
        alertname: DriftmapErrors
        exp_alerts:
          - exp_labels: { cluster: prod, namespace: shop, rule: degraded, severity: critical }
            exp_annotations: { summary: 2 degraded findings in shop of prod. }
      - eval_time: 31m
        alertname: DriftmapDrift
        exp_alerts:
          - exp_labels: { cluster: edge, namespace: shop, severity: warning }
            exp_annotations: { summary: Objects in shop of edge differ from their declarations. }
      - eval_time: 31m
        alertname: DriftmapClusterUnreachable
        exp_alerts:
          - exp_labels: { cluster: edge, severity: warning }
            exp_annotations: { summary: 'Driftmap cannot read edge, so it would not notice an incident there.' }
      - { eval_time: 31m, alertname: DriftmapDown, exp_alerts: [] }
