# Recommends what similar users liked, with users compared by the gravity measure.
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: gravity
spec:
  dataset: {uri: s3://data/ratings.csv}
  s3:
    endpoint: http://minio.storage:9000 # leave out for AWS
    secretRef: {name: s3} # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
  ranking: sum # leave out to make these neighbours one signal of the blend
  mode: user
  similarity: gravity
  k: 200
