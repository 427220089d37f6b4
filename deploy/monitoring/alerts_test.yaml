# promtool test rules deploy/monitoring/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy pair raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="nomend",instance="a"}', values: 1x90}
      - {series: 'nomend_ready{instance="a"}', values: 1x90}
      - {series: 'nomend_ready{instance="b"}', values: 0x90}
      - {series: 'nomend_alarms{instance="a"}', values: 0x90}
      - {series: 'nomend_sealed{instance="a"}', values: 0x90}
      - {series: 'nomend_store_up{instance="a"}', values: 1x90}
      - {series: 'nomend_config_reload_ok{instance="a"}', values: 1x90}
      - {series: 'nomend_overloaded_total{instance="a"}', values: 0+30x90}
      - {series: 'nomend_refusals_total{instance="a",caller="unknown"}', values: 0+30x90}
      - {series: 'nomend_call_duration_seconds_bucket{instance="a",le="1"}', values: 0+999x90}
      - {series: 'nomend_call_duration_seconds_bucket{instance="a",le="5"}', values: 0+1000x90}
      - {series: 'nomend_call_duration_seconds_bucket{instance="a",le="+Inf"}', values: 0+1000x90}
      - {series: 'nomend_certificate_expiry_timestamp_seconds{certificate="own"}', values: 200000x90}
      - {series: 'nomend_document_refresh_by_timestamp_seconds{document="bundle"}', values: 7171200x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 80m, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="nomend",instance="a"}', values: 0x90}
      - {series: 'nomend_ready{instance="b"}', values: 0x90}
      - {series: 'nomend_alarms{instance="b"}', values: 1x90}
      - {series: 'nomend_sealed{instance="b"}', values: 1x90}
      - {series: 'nomend_store_up{instance="b"}', values: 0x90}
      - {series: 'nomend_config_reload_ok{instance="b"}', values: 0x90}
      - {series: 'nomend_overloaded_total{instance="b"}', values: 0+120x90}
      - {series: 'nomend_refusals_total{instance="b",caller="unknown"}', values: 0+120x90}
      - {series: 'nomend_call_duration_seconds_bucket{instance="b",le="1"}', values: 0+900x90}
      - {series: 'nomend_call_duration_seconds_bucket{instance="b",le="5"}', values: 0+1000x90}
      - {series: 'nomend_call_duration_seconds_bucket{instance="b",le="+Inf"}', values: 0+1000x90}
      - {series: 'nomend_certificate_expiry_timestamp_seconds{certificate="supplied"}', values: 200000x90}
      - {series: 'nomend_document_refresh_by_timestamp_seconds{document="bundle"}', values: 6000000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="NomendAlarm"}', value: 1}
          - {labels: '{alertname="NomendNoneReady"}', value: 1}
          - {labels: '{alertname="NomendDown"}', value: 1}
          - {labels: '{alertname="NomendSealed"}', value: 1}
          - {labels: '{alertname="NomendStoreDown"}', value: 1}
          - {labels: '{alertname="NomendOverloaded"}', value: 1}
          - {labels: '{alertname="NomendSlow"}', value: 1}
          - {labels: '{alertname="NomendManyRefusals"}', value: 1}
          - {labels: '{alertname="NomendReloadFailed"}', value: 1}
          - {labels: '{alertname="NomendCertificateExpiring"}', value: 1}
          - {labels: '{alertname="NomendDocumentStale"}', value: 1}
