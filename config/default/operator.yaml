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
          image: "localhost/kindred:0.1.0"
          imagePullPolicy: IfNotPresent
          command: [/kindred-operator]
          args:
            - --leader-elect
            - --image=$(IMAGE)
            - --image-pull-policy=IfNotPresent
            - --max-concurrent-builds=4
          env:
            - name: IMAGE
              value: "localhost/kindred:0.1.0"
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
