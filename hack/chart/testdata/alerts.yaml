# Each model is named for what is wrong with it. rules.json is the spec of the chart's PrometheusRule.
rule_files: [rules.json]
tests:
  - interval: 1m
    input_series:
      - {series: 'kindred_builds{state="waiting"}', values: 1+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="well", type="Available", status="False"}', values: 0+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="well", type="Stalled", status="True"}', values: 0+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="well", type="Fresh", status="False"}', values: 0+0x130}
      - {series: 'kindred_model_served_revision_timestamp_seconds{namespace="n", model="well"}', values: 1+0x130}
      - {series: 'kindred_model_quality{namespace="n", model="well", metric="ndcg@10"}', values: 0.3+0x130}
      - {series: 'kindred_model_popularity_quality{namespace="n", model="well", metric="ndcg@10"}', values: 0.2+0x130}
      - {series: 'kindred_http_requests_total{namespace="n", model="well", route="/v1/popular", code="200"}', values: 0+1000x130}
      - {series: 'kindred_http_requests_total{namespace="n", model="well", route="/v1/popular", code="503"}', values: 0+1x130}
      - {series: 'kindred_http_requests_total{namespace="n", model="well", route="/readyz", code="503"}', values: 0+100x130}
      - {series: 'kindred_model_condition{namespace="n", model="new", type="Available", status="False"}', values: 1+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="down", type="Available", status="False"}', values: 1+0x130}
      - {series: 'kindred_model_served_revision_timestamp_seconds{namespace="n", model="down"}', values: 1+0x130}
      - {series: 'kindred_model_desired_replicas{namespace="n", model="down"}', values: 1+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="off", type="Available", status="False"}', values: 1+0x130}
      - {series: 'kindred_model_served_revision_timestamp_seconds{namespace="n", model="off"}', values: 1+0x130}
      - {series: 'kindred_model_desired_replicas{namespace="n", model="off"}', values: 0+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="stalled", type="Stalled", status="True"}', values: 1+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="stalled", type="Fresh", status="False"}', values: 1+0x130}
      - {series: 'kindred_model_condition{namespace="n", model="stale", type="Fresh", status="False"}', values: 1+0x130}
      - {series: 'kindred_model_quality{namespace="n", model="poor", metric="ndcg@10"}', values: 0.1+0x130}
      - {series: 'kindred_model_popularity_quality{namespace="n", model="poor", metric="ndcg@10"}', values: 0.2+0x130}
      - {series: 'kindred_http_requests_total{namespace="n", model="failing", route="/v1/popular", code="200"}', values: 0+1000x130}
      - {series: 'kindred_http_requests_total{namespace="n", model="failing", route="/v1/popular", code="503"}', values: 0+50x130}
    promql_expr_test:
      - expr: count by (alertname, model) (ALERTS{alertstate="firing"})
        eval_time: 4m
      - expr: count by (alertname, model) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples:
          - {labels: '{alertname="KindredBuildsWaiting"}', value: 1}
          - {labels: '{alertname="KindredModelDown", model="down"}', value: 1}
          - {labels: '{alertname="KindredModelStalled", model="stalled"}', value: 1}
          - {labels: '{alertname="KindredModelStale", model="stale"}', value: 1}
          - {labels: '{alertname="KindredModelBelowPopularity", model="poor"}', value: 1}
          - {labels: '{alertname="KindredRequestsFailing", model="failing"}', value: 1}
      - expr: count by (alertname, model) (ALERTS{alertstate="firing"})
        eval_time: 160m
        exp_samples:
          - {labels: '{alertname="KindredOperatorAbsent"}', value: 1}
