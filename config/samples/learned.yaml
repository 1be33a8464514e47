# One table alone, in place of the default blend: each item's neighbours get weights that are learned
# from the data, as in EASE. It suits dense data without times, and makes a smaller revision.
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: learned
spec:
  dataset:
    uri: s3://data/ratings.csv
    values: binary # every rating counts alike; leave out, with lambda, to predict ratings too
  catalog: {uri: s3://data/catalog.csv}
  s3:
    endpoint: http://minio.storage:9000 # leave out for AWS
    secretRef: {name: s3} # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
  ranking: sum
  weights: learned
  k: 200
  parameters: {lambda: 100, dropout: 1, damping: 0.5}
