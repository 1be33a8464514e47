{{- $name := include "kindred.name" . }}
{{- $object := dict "root" . "name" $name "namespace" .Release.Namespace "labels" .Values.monitoring.labels }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "kindred.metadata" $object }}
spec:
  selector:
    matchLabels:
      {{- include "kindred.labels" $ | nindent 6 }}
  endpoints:
    # A series's namespace is its model's, not the operator's.
    - {port: metrics, interval: {{ .interval | quote }}, honorLabels: true}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "kindred.metadata" (merge (dict "name" (print $.Release.Name "-models")) $object) }}
spec:
  namespaceSelector: {{ ternary (dict "any" true) (dict "matchNames" $.Values.namespaces) (empty $.Values.namespaces) | toJson }}
  selector:
    matchLabels:
      app.kubernetes.io/managed-by: kindred-operator
      app.kubernetes.io/component: serve
  endpoints:
    - port: metrics
      interval: {{ .interval | quote }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_service_name], targetLabel: model}
{{- end }}
{{- end }}

{{- if .Values.monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "kindred.metadata" $object }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}

{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "kindred.metadata" (merge (dict "name" (print $.Release.Name "-dashboard") "labels" (deepCopy .labels)) $object) }}
data:
  kindred.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- end }}
