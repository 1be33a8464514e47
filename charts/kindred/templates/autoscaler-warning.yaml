{{- if and .Values.autoscalerWarning (not .Values.namespaces) }}
{{- $name := print .Release.Name "-autoscaler-warning" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "kindred.metadata" (dict "root" . "name" $name) }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE, UPDATE], resources: [horizontalpodautoscalers]}
  matchConditions:
    - {name: scales-a-model, expression: "object.spec.scaleTargetRef.kind == 'RecommenderModel'"}
  validations:
    - expression: >-
        !object.spec.?metrics.orValue([]).exists(m,
          m.?resource.name.orValue('') == 'cpu' && m.resource.target.type == 'Utilization' ||
          m.?containerResource.name.orValue('') == 'cpu' && m.containerResource.target.type == 'Utilization')
      message: >-
        a CPU percentage is of the pods' request, which by default is only {{ dig "serving" "requests" "cpu" "20m" .Values.AsMap }}, so a few calls would
        scale the model to its maximum; set serving.resources.requests.cpu in the model, or use a target of type AverageValue
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "kindred.metadata" (dict "root" . "name" $name) }}
spec:
  policyName: {{ $name }}
  validationActions: [Warn]
{{- end }}
