# A nightly retrain from a warehouse's export on AWS, held back if its quality falls.
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: production
spec:
  dataset:
    uri: s3://example-warehouse/events/
    readyMarker: _SUCCESS
    eventWeights: {view: 1, basket: 3, buy: 5}
    window: 180d
    halfLife: 30d
    limits: {maxItemsPerUser: 5000}
  catalog: {uri: s3://example-warehouse/products.parquet}
  s3: {auth: workloadIdentity, region: eu-west-1}
  serviceAccountName: recommender # must be among the chart's allowedServiceAccounts
  storage: {uri: s3://example-models/kindred/, keep: 7}
  weights: learned
  k: 200
  refresh: {schedule: "0 3 * * *", timeZone: Europe/Berlin, maxAge: 2d}
  gate:
    maxDrop: {ndcg@10: 0.1}
  exports:
    - {kind: recommendations}
  build:
    shards: 4
    resources:
      requests: {cpu: "2", memory: 4Gi}
      limits: {cpu: "4", memory: 4Gi}
  serving:
    replicas: 3
