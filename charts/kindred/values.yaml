# The one image that runs the operator, the builds and the serving pods. `make image` writes it.
image:
  repository: localhost/kindred
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets, which must exist in this namespace and in each namespace that has models.
  pullSecrets: []

# The folder in each bucket under which this cluster keeps its revisions. Defaults to the UID of
# kube-system. Set it so that a replacement cluster finds the revisions of the one before.
# Two running clusters must not share a name.
clusterName: ""

# Watch only these namespaces, with a Role in each. Empty means the whole cluster.
namespaces: []

# How many models may build at once. The rest wait, and namespaces take turns.
maxConcurrentBuilds: 4
# How many of those may be of one namespace. 0 means all but one.
maxBuildsPerNamespace: 0
# How many models' pods are replaced at once, when the image or the values for serving pods change.
maxConcurrentUpgrades: 4

# What a model gets unless it says otherwise, and the most that it can have.
# A model that asks for more gets the most, and a warning in its status.
build:
  requests: {cpu: 250m, memory: 512Mi}
  # Unless the model sets a memory limit, its data may raise this one up to maxResources.
  limits: {cpu: 1, memory: 2Gi}
  maxResources: {cpu: 32, memory: 64Gi}
  timeout: 6h
  maxTimeout: 48h
  shards: 1
  maxShards: 32
serving:
  # The revision's size is added to the request of memory, and 1.5 times that to the limit.
  requests: {cpu: 20m, memory: 64Mi}
  limits: {cpu: 1, memory: 512Mi}
  maxResources: {cpu: 32, memory: 64Gi}
# The shortest time between a model's scheduled checks for new data.
minRefreshInterval: 1m

# The proxy through which the models' pods reach their stores. Whoever can read those pods can read these values.
proxy:
  http: ""
  https: ""
  # List a store inside the cluster here, and the address of any agent that hands out credentials.
  noProxy: ""

# Warn whoever applies an autoscaler that holds a model to a percentage of its CPU request.
# This is a ValidatingAdmissionPolicy, and is left out where `namespaces` is set.
autoscalerWarning: true

# Service accounts that a model may name, besides its namespace's default.
allowedServiceAccounts: []

# Further flags for kindred-operator.
extraArgs: []

crd:
  # Set to false for each release but one, where a cluster has several.
  install: true

rbac:
  # Let the built-in view, edit and admin roles read or change models.
  aggregate: true

# More than one replica gives a standby: only the leader works.
replicas: 1
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

monitoring:
  # Put on the objects below, for Prometheus's selectors.
  labels: {}
  # Scrape the operator and the serving pods. Needs the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
  # Alert rules. Needs the Prometheus Operator.
  alerts:
    enabled: false
  # A ConfigMap that Grafana's dashboard sidecar picks up.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
