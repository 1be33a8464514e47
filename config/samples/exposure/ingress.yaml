# Exposes the API of the model "movies" through an Ingress, with TLS. Every request still needs the token.
# Set the class, the host name and the namespace of your controller's pods, and provide the Secret movies-tls.
# Have the controller refuse plain HTTP, over which a careless client would send the token in the clear.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: movies
spec:
  ingressClassName: internal
  tls:
    - hosts: [movies.example.com]
      secretName: movies-tls
  rules:
    - host: movies.example.com
      http:
        paths:
          # Only /v1 is routed, so the probes and the explorer stay inside. The metrics are on another port.
          - path: /v1
            pathType: Prefix
            backend:
              service: {name: movies, port: {name: http}}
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
    service:
      annotations:
        service.kubernetes.io/topology-mode: Auto
    networkPolicy:
      from:
        - podSelector: {}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress-system}}
      metricsFrom:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
