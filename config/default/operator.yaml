# Generated from charts/kindred by make generate. Do not edit.
---
# Source: kindred/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kindred-operator
  namespace: "kindred-system"
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
---
# Source: kindred/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kindred-operator
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
rules:
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - ""
    resourceNames:
    - kube-system
    resources:
    - namespaces
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - delete
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - create
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - create
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - kindred.dev
    resources:
    - recommendermodels
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - kindred.dev
    resources:
    - recommendermodels/finalizers
    - recommendermodels/status
    verbs:
    - update
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
---
# Source: kindred/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kindred-view
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [kindred.dev]
    resources: [recommendermodels, recommendermodels/scale, recommendermodels/status]
    verbs: [get, list, watch]
---
# Source: kindred/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kindred-edit
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [kindred.dev]
    resources: [recommendermodels, recommendermodels/scale]
    verbs: [create, delete, deletecollection, patch, update]

---
# Source: kindred/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kindred-operator
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kindred-operator}
subjects:
  - kind: ServiceAccount
    name: kindred-operator
    namespace: "kindred-system"
---
# Source: kindred/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kindred-operator-election
  namespace: "kindred-system"
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
    - get
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
    - patch
---
# Source: kindred/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kindred-operator-election
  namespace: "kindred-system"
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kindred-operator-election}
subjects:
  - kind: ServiceAccount
    name: kindred-operator
    namespace: "kindred-system"

---
# Source: kindred/templates/operator.yaml
apiVersion: v1
kind: Service
metadata:
  name: kindred-operator
  namespace: "kindred-system"
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
spec:
  selector:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}

---
# Source: kindred/templates/operator.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kindred-operator
  namespace: "kindred-system"
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kindred-operator
      app.kubernetes.io/instance: "kindred"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kindred-operator
        app.kubernetes.io/instance: "kindred"
    spec:
      serviceAccountName: kindred-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: "localhost/kindred:0.2.0"
          imagePullPolicy: IfNotPresent
          command: [/kindred-operator]
          args:
            - --leader-elect
            - --image=$(IMAGE)
            - --image-pull-policy=IfNotPresent
            - --max-concurrent-builds=4
            - --build-limits=cpu=1
            - --build-limits=memory=2Gi
            - --build-requests=cpu=250m
            - --build-requests=memory=512Mi
            - --build-shards=1
            - --build-timeout=6h
            - --max-build-resources=cpu=32
            - --max-build-resources=memory=64Gi
            - --max-build-shards=32
            - --max-build-timeout=48h
            - --max-concurrent-upgrades=4
            - --max-serving-resources=cpu=32
            - --max-serving-resources=memory=64Gi
            - --min-refresh-interval=1m
            - --serving-limits=cpu=1
            - --serving-limits=memory=512Mi
            - --serving-requests=cpu=20m
            - --serving-requests=memory=64Mi
          env:
            - name: IMAGE
              value: "localhost/kindred:0.2.0"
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
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
---
# Source: kindred/templates/autoscaler-warning.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kindred-autoscaler-warning
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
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
        a CPU percentage is of the pods' request, which by default is only 20m, so a few calls would
        scale the model to its maximum; set serving.resources.requests.cpu in the model, or use a target of type AverageValue
---
# Source: kindred/templates/autoscaler-warning.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kindred-autoscaler-warning
  labels:
    app.kubernetes.io/name: kindred-operator
    app.kubernetes.io/instance: "kindred"
spec:
  policyName: kindred-autoscaler-warning
  validationActions: [Warn]
