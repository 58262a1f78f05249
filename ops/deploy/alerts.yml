# Example alert rules for Prometheus. Name this file in rule_files, and scrape the console with its token:
#
#   scrape_configs:
#     - job_name: persona-bridge
#       authorization: { credentials_file: /etc/prometheus/persona-bridge.token }
#       static_configs: [{ targets: ["127.0.0.1:6180"] }]
groups:
  - name: persona-bridge
    rules:
      - alert: PersonaBridgeDown
        expr: up{job="persona-bridge"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "The bridge does not answer, or refuses the token." }

      - alert: PersonaStoreUnwritable
        expr: persona_store_writable == 0
        labels: { severity: critical }
        annotations: { summary: "Messages are not being stored. Check the disk." }

      - alert: PersonaConnectorOffline
        expr: persona_connector_online == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.connector }} is offline. The console's overview gives the fix." }

      - alert: PersonaWorkOverdue
        # Consolidation takes one conversation at a time, so a long line there is normal.
        expr: persona_work_overdue_seconds{kind=~"decide|outbox"} > 120
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.kind }} work is not being started. Check Redis and model.concurrency." }

      - alert: PersonaTurnsFailed
        expr: persona_turns_failed > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "{{ $value }} failed turns wait for a retry or a new message." }

      - alert: PersonaSendsInDoubt
        expr: persona_outbox_bubbles{state="unknown"} > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "{{ $value }} bubbles may not have arrived. Resolve them in the console's outbox." }

      - alert: PersonaCallsFailing
        expr: sum by (model) (increase(persona_calls_failed_total[30m])) > 0.5 * sum by (model) (increase(persona_calls_total[30m]))
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Most calls to {{ $labels.model }} fail." }

      - alert: PersonaModelSlow
        expr: histogram_quantile(0.95, rate(persona_call_latency_seconds_bucket[30m])) > 60
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "One model call in twenty takes over a minute." }

      - alert: PersonaBudgetLow
        expr: persona_budget_spent / persona_budget_cap > 0.8
        labels: { severity: warning }
        annotations: { summary: "Over 80% of today's cap on {{ $labels.unit }} is used." }
