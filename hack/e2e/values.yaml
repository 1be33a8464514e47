# The chart's values for the end-to-end tests, many of which hold a build still or wait for a retry.
clusterName: test
maxConcurrentBuilds: 16
minRefreshInterval: 5s
allowedServiceAccounts: [allowed]
extraArgs: [--max-retry-delay=10s]
