# The least that a model needs. Each build fits a blend of signals to whatever the data has.
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: minimal
spec:
  dataset: {uri: s3://data/ratings.csv}
  s3:
    endpoint: http://minio.storage:9000 # leave out for AWS
    secretRef: {name: s3} # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
