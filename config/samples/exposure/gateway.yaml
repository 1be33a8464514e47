# Exposes the API of the model "movies" through the Gateway API, with TLS. Every request still needs the token.
# Set the class, the host name and the namespace of your gateway's pods, and provide the Secret movies-tls.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: movies
spec:
  gatewayClassName: internal
  listeners:
    - name: https
      protocol: HTTPS
      port: 443
      hostname: movies.example.com
      tls:
        mode: Terminate
        certificateRefs: [{name: movies-tls}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: movies
spec:
  parentRefs: [{name: movies, sectionName: https}]
  hostnames: [movies.example.com]
  rules:
    # Only /v1 is routed, so the probes and the explorer stay inside. The metrics are on another port.
    - matches: [{path: {type: PathPrefix, value: /v1}}]
      backendRefs: [{name: movies, port: 80}]
---
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: movies
spec:
  dataset: {uri: s3://warehouse/ratings/}
  s3: {secretRef: {name: s3}}
  serving:
    replicas: 2
    networkPolicy:
      from:
        - podSelector: {}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: gateway-system}}
