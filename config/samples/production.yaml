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
    seenEvents: [buy] # what was only viewed may still be recommended
    window: 180d
    limits: {maxItemsPerUser: 5000}
  catalog: {uri: s3://example-warehouse/products.parquet}
  s3: {auth: workloadIdentity, region: eu-west-1}
  serviceAccountName: recommender # must be among the chart's allowedServiceAccounts
  storage: {uri: s3://example-models/kindred/, keep: 7}
  refresh: {schedule: "0 3 * * *", timeZone: Europe/Berlin, maxAge: 2d}
  gate:
    maxDrop: {ndcg@10: 0.1}
  exports:
    - {kind: recommendations, filter: ["stock>0"], cap: ["brand:2"], new: 1, fields: [title]}
  build:
    resources:
      requests: {cpu: "2", memory: 4Gi}
      limits: {cpu: "4", memory: 4Gi}
  serving:
    replicas: 3
