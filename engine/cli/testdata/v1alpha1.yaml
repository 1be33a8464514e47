# A resource as a cluster stores it, with every field that names a revision.
# Users have such resources, so this one is never edited: add another beside it.
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: shop
  namespace: team
  generation: 3
  creationTimestamp: "2027-01-01T00:00:00Z"
spec:
  dataset:
    uri: s3://data/events/
    columns: {user: who, item: what, value: 3, time: when, event: kind}
    delimiter: ";"
    header: true
    encoding: windows-1252
    quotes: double
    decimal: comma
    dateOrder: dmy
    ids: text
    maxBadRows: 2
    readyMarker: done
    exclude: [postage, 17]
    excludeUsers: [tester]
    window: 90d
    eventWeights: {view: 1, buy: 4.5}
    halfLife: 30d
    duplicates: sum
    minValue: 0.1
    limits: {maxItemsPerUser: 1000, minItemsPerUser: 1, minUsersPerItem: 1}
    values: log
    scale: {min: 0, max: 100}
  catalog:
    uri: s3://data/items.csv
    columns: {item: sku, title: name, attributes: [colour]}
    delimiter: ","
    header: true
    encoding: utf-8
    quotes: double
    separator: /
  s3: {endpoint: "http://minio.storage:9000", secretRef: {name: s3}}
  storage: {uri: "s3://data/models/", keep: 3}
  mode: item
  similarity: cosine
  k: 20
  parameters: {shrinkage: 10, lambda: 50.5}
  weights: learned
  ranking: sum
  predictor: {method: centered, k: 30}
  tuning: {metric: recall@10, trials: 2}
  evaluation: {fraction: 0.3, split: time, seed: 7, at: [5], users: 100, metrics: [recall], relevantFrom: 0.1}
  gate: {minimum: {ndcg@10: 0.01}}
  exports: [{kind: recommendations, format: csv, length: 5}]
  refresh: {schedule: "@daily"}
  rebuild: 2
  build: {shards: 2, maxWork: 3600}
  serving: {replicas: 2}
status:
  observedGeneration: 3
