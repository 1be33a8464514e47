{{- define "kindred.name" -}}
{{ .Release.Name }}-operator
{{- end }}

{{- define "kindred.labels" -}}
app.kubernetes.io/name: kindred-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "kindred.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* A role and its binding to the operator. Takes root, name, rules, and namespace ("" for the cluster). */}}
{{- define "kindred.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "kindred.metadata" . }}
rules:
  {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "kindred.metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "kindred.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{/* Takes root, name, namespace ("" for the cluster) and, optionally, further labels. */}}
{{- define "kindred.metadata" -}}
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "kindred.labels" .root | nindent 4 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{/* The flags for the models' defaults, limits and proxy. Takes the values. One that is absent, as after --reuse-values, keeps the operator's default. */}}
{{- define "kindred.limitFlags" -}}
{{- $build := .build | default dict }}
{{- $serving := .serving | default dict }}
{{- $proxy := .proxy | default dict }}
{{- $flags := list }}
{{- range $flag, $value := dict
  "max-builds-per-namespace" .maxBuildsPerNamespace "max-concurrent-upgrades" .maxConcurrentUpgrades "min-refresh-interval" .minRefreshInterval
  "build-requests" $build.requests "build-limits" $build.limits "max-build-resources" $build.maxResources
  "build-timeout" $build.timeout "max-build-timeout" $build.maxTimeout "build-shards" $build.shards "max-build-shards" $build.maxShards
  "serving-requests" $serving.requests "serving-limits" $serving.limits "max-serving-resources" $serving.maxResources
  "http-proxy" $proxy.http "https-proxy" $proxy.https "no-proxy" $proxy.noProxy }}
  {{- if kindIs "map" $value }}
    {{- range $name, $amount := $value }}
      {{- $flags = append $flags (printf "--%s=%s=%v" $flag $name $amount) }}
    {{- end }}
  {{- else if $value }}
    {{- $flags = append $flags (printf "--%s=%v" $flag $value) }}
  {{- end }}
{{- end }}
{{- with $flags }}{{ toYaml . }}{{ end }}
{{- end }}
