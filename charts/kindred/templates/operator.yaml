{{- $metadata := include "kindred.metadata" (dict "root" . "name" (include "kindred.name" .) "namespace" .Release.Namespace) }}
apiVersion: apps/v1
kind: Deployment
{{ $metadata }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "kindred.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "kindred.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "kindred.name" . }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "kindred.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [/kindred-operator]
          args:
            - --leader-elect
            - --image=$(IMAGE)
            - --image-pull-policy={{ .Values.image.pullPolicy }}
            - --max-concurrent-builds={{ .Values.maxConcurrentBuilds }}
            {{- include "kindred.limitFlags" .Values | nindent 12 }}
            {{- with .Values.image.pullSecrets }}
            - --image-pull-secrets={{ join "," . }}
            {{- end }}
            {{- with .Values.clusterName }}
            - --cluster-name={{ . }}
            {{- end }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.allowedServiceAccounts }}
            - --allowed-service-accounts={{ join "," . }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: IMAGE
              value: {{ include "kindred.image" . | quote }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
---
apiVersion: v1
kind: Service
{{ $metadata }}
spec:
  selector:
    {{- include "kindred.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
