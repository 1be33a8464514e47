groups:
  - name: kindred
    rules:
      - alert: KindredOperatorAbsent
        expr: absent(kindred_builds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No Kindred operator reports. Models go on serving, but none is rebuilt.
      - alert: KindredModelDown
        # A model that has never served is stalled or still building, not down, and one with no replicas is off on purpose.
        expr: |
          kindred_model_condition{type="Available", status="False"} == 1
          and on (namespace, model) kindred_model_served_revision_timestamp_seconds
          unless on (namespace, model) kindred_model_desired_replicas == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No pod of {{ $labels.namespace }}/{{ $labels.model }} answers.
          description: &describe See kubectl describe rec {{ $labels.model }} --namespace {{ $labels.namespace }}
      - alert: KindredModelStalled
        expr: kindred_model_condition{type="Stalled", status="True"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The spec of {{ $labels.namespace }}/{{ $labels.model }} cannot be served until something is fixed.
          description: *describe
      - alert: KindredModelStale
        expr: |
          kindred_model_condition{type="Fresh", status="False"} == 1
          unless on (namespace, model) kindred_model_condition{type="Stalled", status="True"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A refresh of {{ $labels.namespace }}/{{ $labels.model }} failed or was rejected, its data is too old, or its revision is damaged.
          description: *describe
      - alert: KindredModelBelowPopularity
        expr: kindred_model_quality{metric="ndcg@10"} < kindred_model_popularity_quality{metric="ndcg@10"}
        for: 1h
        labels: {severity: info}
        annotations:
          summary: The most popular items would do better than {{ $labels.namespace }}/{{ $labels.model }}.
          description: *describe
      - alert: KindredRequestsFailing
        expr: |
          sum by (namespace, model) (rate(kindred_http_requests_total{code=~"5..", route=~"/v1/.*"}[5m]))
          / sum by (namespace, model) (rate(kindred_http_requests_total{route=~"/v1/.*"}[5m])) > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of the requests to {{ $labels.namespace }}/{{ $labels.model }} fail.
      - alert: KindredLiveLogBehind
        expr: max by (namespace, model) (kindred_live_lag_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A pod of {{ $labels.namespace }}/{{ $labels.model }} cannot read the live log, so it misses new events, item changes and erasures.
      - alert: KindredLiveLogDamaged
        expr: max by (namespace, model) (kindred_live_damaged_objects_total) > 0
        labels: {severity: warning}
        annotations:
          summary: The live log of {{ $labels.namespace }}/{{ $labels.model }} has a damaged object. The pods' logs name it.
      - alert: KindredBuildsWaiting
        expr: kindred_builds{state="waiting"} > 0
        for: 2h
        labels: {severity: info}
        annotations:
          summary: Builds have been waiting for a slot for two hours. Raise maxConcurrentBuilds or maxBuildsPerNamespace.
