# For a scrape job called nomend. docs/operations.md says what to do on each alert.
groups:
  - name: nomend
    rules:
      - alert: NomendAlarm
        expr: nomend_alarms > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} found signs of tampering or miscalculation"

      - alert: NomendNoneReady
        expr: absent(nomend_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica can issue keys

      - alert: NomendDown
        expr: up{job="nomend"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: NomendSealed
        expr: nomend_sealed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} waits to be unsealed"

      - alert: NomendStoreDown
        expr: nomend_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot commit to its store"

      - alert: NomendOverloaded
        expr: rate(nomend_overloaded_total[5m]) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} turns requests away"

      - alert: NomendSlow
        expr: >
          histogram_quantile(0.99,
            sum by (instance, le) (rate(nomend_call_duration_seconds_bucket[5m]))) > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over 2 seconds on one call in a hundred"

      - alert: NomendManyRefusals
        expr: sum by (caller) (rate(nomend_refusals_total[5m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over one request a second from {{ $labels.caller }} callers is refused"

      - alert: NomendReloadFailed
        expr: nomend_config_reload_ok == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs on other settings than those on disk"

      - alert: NomendCertificateExpiring
        expr: >
          nomend_certificate_expiry_timestamp_seconds{certificate="supplied"} - time() < 14 * 86400
          or nomend_certificate_expiry_timestamp_seconds{certificate="own"} - time() < 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.certificate }} certificate of {{ $labels.instance }} expires soon"

      # Both are signed anew each week, for 90 days.
      - alert: NomendDocumentStale
        expr: nomend_document_refresh_by_timestamp_seconds - time() < 75 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not renewed the {{ $labels.document }}"
