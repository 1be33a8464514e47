---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: recommendermodels.kindred.dev
spec:
  group: kindred.dev
  names:
    categories:
    - kindred
    kind: RecommenderModel
    listKind: RecommenderModelList
    plural: recommendermodels
    shortNames:
    - rec
    singular: recommendermodel
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Fresh")].status
      name: Fresh
      type: string
    - jsonPath: .status.servingRevision
      name: Serving
      type: string
    - jsonPath: .status.servingQuality
      name: nDCG@10
      type: string
    - jsonPath: .status.servingBuiltAt
      name: Built
      type: date
    - jsonPath: .status.readyReplicas
      name: Pods
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.latestRevision
      name: Latest
      priority: 1
      type: string
    - jsonPath: .status.canary.revision
      name: Canary
      priority: 1
      type: string
    - jsonPath: .status.url
      name: URL
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: RecommenderModel turns ratings or events in a bucket into a recommendation
          service.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What to build, and how to serve it.
            properties:
              build:
                description: The pods that build.
                properties:
                  maxWork:
                    description: 'The most CPU-seconds that the search for neighbours
                      may be estimated to take before the build is refused. Default:
                      86400.'
                    minimum: 1
                    type: number
                  pod:
                    description: Where the pods run, and how they are marked.
                    properties:
                      affinity:
                        description: As in a pod's spec.
                        properties:
                          nodeAffinity:
                            description: Describes node affinity scheduling rules
                              for the pod.
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and adding
                                  "weight" to the sum if the node matches the corresponding matchExpressions; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: |-
                                    An empty preferred scheduling term matches all objects with implicit weight 0
                                    (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                                  properties:
                                    preference:
                                      description: A node selector term, associated
                                        with the corresponding weight.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      description: Weight associated with matching
                                        the corresponding nodeSelectorTerm, in the
                                        range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to an update), the system
                                  may or may not try to eventually evict the pod from its node.
                                properties:
                                  nodeSelectorTerms:
                                    description: Required. A list of node selector
                                      terms. The terms are ORed.
                                    items:
                                      description: |-
                                        A null or empty node selector term matches no objects. The requirements of
                                        them are ANDed.
                                        The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            description: Describes pod affinity scheduling rules (e.g.
                              co-locate this pod in the same node, zone, etc. as some
                              other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and adding
                                  "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: The weights of all of the matched WeightedPodAffinityTerm
                                    fields are added per-node to find the most preferred
                                    node(s)
                                  properties:
                                    podAffinityTerm:
                                      description: Required. A pod affinity term,
                                        associated with the corresponding weight.
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      description: |-
                                        weight associated with matching the corresponding podAffinityTerm,
                                        in the range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to a pod label update), the
                                  system may or may not try to eventually evict the pod from its node.
                                  When there are multiple elements, the lists of nodes corresponding to each
                                  podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                items:
                                  description: |-
                                    Defines a set of pods (namely those matching the labelSelector
                                    relative to the given namespace(s)) that this pod should be
                                    co-located (affinity) or not co-located (anti-affinity) with,
                                    where co-located is defined as running on a node whose value of
                                    the label with key <topologyKey> matches that of any node on which
                                    a pod of the set of pods is running
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            description: Describes pod anti-affinity scheduling rules
                              (e.g. avoid putting this pod in the same node, zone,
                              etc. as some other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the anti-affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling anti-affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and subtracting
                                  "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: The weights of all of the matched WeightedPodAffinityTerm
                                    fields are added per-node to find the most preferred
                                    node(s)
                                  properties:
                                    podAffinityTerm:
                                      description: Required. A pod affinity term,
                                        associated with the corresponding weight.
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      description: |-
                                        weight associated with matching the corresponding podAffinityTerm,
                                        in the range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the anti-affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the anti-affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to a pod label update), the
                                  system may or may not try to eventually evict the pod from its node.
                                  When there are multiple elements, the lists of nodes corresponding to each
                                  podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                items:
                                  description: |-
                                    Defines a set of pods (namely those matching the labelSelector
                                    relative to the given namespace(s)) that this pod should be
                                    co-located (affinity) or not co-located (anti-affinity) with,
                                    where co-located is defined as running on a node whose value of
                                    the label with key <topologyKey> matches that of any node on which
                                    a pod of the set of pods is running
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: a weight in nodeAffinity is from 1 to 100
                          rule: '!has(self.nodeAffinity) || !has(self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                            || self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t,
                            t.weight >= 1 && t.weight <= 100)'
                        - message: a weight in podAffinity is from 1 to 100
                          rule: '!has(self.podAffinity) || !has(self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                            || self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t,
                            t.weight >= 1 && t.weight <= 100)'
                        - message: a weight in podAntiAffinity is from 1 to 100
                          rule: '!has(self.podAntiAffinity) || !has(self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                            || self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t,
                            t.weight >= 1 && t.weight <= 100)'
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the pods.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the pods.
                        type: object
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: As in a pod's spec.
                        type: object
                      priorityClassName:
                        description: As in a pod's spec.
                        type: string
                      tolerations:
                        description: As in a pod's spec.
                        items:
                          description: |-
                            The pod this Toleration is attached to tolerates any taint that matches
                            the triple <key,value,effect> using the matching operator <operator>.
                          properties:
                            effect:
                              description: |-
                                Effect indicates the taint effect to match. Empty means match all taint effects.
                                When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                              type: string
                            key:
                              description: |-
                                Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                              type: string
                            operator:
                              description: |-
                                Operator represents a key's relationship to the value.
                                Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                Exists is equivalent to wildcard for value, so that a pod can
                                tolerate all taints of a particular category.
                                Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                              type: string
                            tolerationSeconds:
                              description: |-
                                TolerationSeconds represents the period of time the toleration (which must be
                                of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                it is not set, which means tolerate the taint forever (do not evict). Zero and
                                negative values will be treated as 0 (evict immediately) by the system.
                              format: int64
                              type: integer
                            value:
                              description: |-
                                Value is the taint value the toleration matches to.
                                If the operator is Exists, the value should be empty, otherwise just a regular string.
                              type: string
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  resources:
                    description: |-
                      Each pod's resources. Default: requests of 250m CPU and 512Mi, limits of 1 CPU and 2Gi.
                      With no memory limit set, the pod gets more where the data needs it. What does not fit is spilled to disk. The administrator may set other defaults, and ceilings.
                    properties:
                      limits:
                        additionalProperties:
                          description: Quantity is an amount of a resource, such as
                            500m or 2Gi.
                          pattern: ^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: What the pod may not exceed.
                        type: object
                      requests:
                        additionalProperties:
                          description: Quantity is an amount of a resource, such as
                            500m or 2Gi.
                          pattern: ^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: 'What the pod is guaranteed, such as `{cpu: 500m,
                          memory: 1Gi}`.'
                        type: object
                    type: object
                  shards:
                    description: 'How many pods share the search for neighbours. The
                      result is the same for any number. Default: 1.'
                    format: int32
                    maximum: 256
                    minimum: 1
                    type: integer
                  timeout:
                    description: 'How long each of a build''s Jobs may take. Default:
                      6h.'
                    maxLength: 32
                    pattern: ^([0-9]{1,9}(\.[0-9]+)?[ywdhms])+$
                    type: string
                type: object
              catalog:
                description: Item titles and attributes, for filters and display.
                properties:
                  columns:
                    description: 'Which columns hold what. Default: found by their
                      names.'
                    properties:
                      attributes:
                        description: 'The columns to keep as attributes. Default:
                          those that are facts of the item and not personal data.
                          In a file with no header, write genre=3.'
                        items:
                          description: Scalar is the text of a value that may be written
                            as a string, a number or a boolean.
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      item:
                        description: The item's id.
                        x-kubernetes-preserve-unknown-fields: true
                      title:
                        description: The item's title.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  dateOrder:
                    description: Whether dates give the day or the month first. Needed
                      only where the file is ambiguous.
                    enum:
                    - dmy
                    - mdy
                    type: string
                  decimal:
                    description: The decimal mark. Needed only where the file is ambiguous.
                    enum:
                    - point
                    - comma
                    type: string
                  delimiter:
                    description: 'What separates fields, such as ",", ";", "::", tab
                      or space. Default: detected.'
                    maxLength: 8
                    type: string
                  encoding:
                    description: 'The character encoding, such as windows-1252. Default:
                      UTF-8, or what a byte-order mark says.'
                    maxLength: 64
                    type: string
                  header:
                    description: 'Whether the first row names the columns. Default:
                      detected.'
                    type: boolean
                  quotes:
                    description: 'How a quoted field holds a quote: doubled, after
                      a backslash, or none if fields are never quoted. Default: double.'
                    enum:
                    - double
                    - backslash
                    - none
                    type: string
                  separator:
                    description: 'What splits a cell into several values, or none.
                      Default: "|".'
                    maxLength: 8
                    type: string
                  uri:
                    description: An object, or a prefix ending in /, in any of the
                      data set's formats.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: write s3://bucket/key for an object, or s3://bucket/prefix/
                        for all under a prefix
                      rule: self.matches('^s3://[^/@:]+(/.*)?$')
                required:
                - uri
                type: object
              dataset:
                description: The ratings or events to learn from. It is needed unless
                  `live` and `storage.uri` are set.
                properties:
                  columns:
                    description: |-
                      Which columns hold what, each by name or by position from 1, or none.
                      Default: found by their names, or else user, item, value and time in that order.
                    properties:
                      event:
                        description: The kind of event, for eventWeights.
                        x-kubernetes-preserve-unknown-fields: true
                      item:
                        description: The item's id.
                        x-kubernetes-preserve-unknown-fields: true
                      time:
                        description: When it happened.
                        x-kubernetes-preserve-unknown-fields: true
                      user:
                        description: The user's id.
                        x-kubernetes-preserve-unknown-fields: true
                      value:
                        description: The rating or count.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  dateOrder:
                    description: Whether dates give the day or the month first. Needed
                      only where the file is ambiguous.
                    enum:
                    - dmy
                    - mdy
                    type: string
                  decimal:
                    description: The decimal mark. Needed only where the file is ambiguous.
                    enum:
                    - point
                    - comma
                    type: string
                  delimiter:
                    description: 'What separates fields, such as ",", ";", "::", tab
                      or space. Default: detected.'
                    maxLength: 8
                    type: string
                  duplicates:
                    description: 'How rows of the same user and item are merged. Default:
                      latest for ratings, sum for counts.'
                    enum:
                    - latest
                    - sum
                    - max
                    type: string
                  encoding:
                    description: 'The character encoding, such as windows-1252. Default:
                      UTF-8, or what a byte-order mark says.'
                    maxLength: 64
                    type: string
                  eventWeights:
                    additionalProperties:
                      type: number
                    description: 'The weight of each kind of event, such as `{view:
                      1, buy: 4.5}`.'
                    maxProperties: 256
                    type: object
                  exclude:
                    description: 'Ids of items to leave out, such as postage. Quote
                      them: YAML reads a bare 007 as 7.'
                    items:
                      description: Scalar is the text of a value that may be written
                        as a string, a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 2000
                    type: array
                    x-kubernetes-list-type: atomic
                  excludeUsers:
                    description: Ids of users to leave out, such as test accounts.
                      Quote them too.
                    items:
                      description: Scalar is the text of a value that may be written
                        as a string, a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 2000
                    type: array
                    x-kubernetes-list-type: atomic
                  halfLife:
                    description: The age, counted from the newest row, at which a
                      value is halved, such as 30d.
                    maxLength: 32
                    pattern: ^([0-9]{1,9}(\.[0-9]+)?[ywdhms])+$
                    type: string
                    x-kubernetes-validations:
                    - message: write a time above zero, or leave the field out
                      rule: self.matches('[1-9]')
                  header:
                    description: 'Whether the first row names the columns. Default:
                      detected.'
                    type: boolean
                  ids:
                    description: |-
                      With auto, the default, a column whose every id ends in .0 loses that ending.
                      With integer, any id does. With text, ids stay exactly as written.
                    enum:
                    - auto
                    - text
                    - integer
                    type: string
                  limits:
                    description: Drops bots, and users and items with too little to
                      learn from.
                    properties:
                      maxItemsPerUser:
                        description: 'Drops users with more items than this. Default:
                          no limit.'
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      minItemsPerUser:
                        description: Drops users with fewer items than this.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      minUsersPerItem:
                        description: Drops items with fewer users than this.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                    type: object
                  maxBadRows:
                    description: 'How many malformed rows may be skipped before the
                      build fails. Default: 0.'
                    format: int64
                    minimum: 0
                    type: integer
                  minValue:
                    description: Drops merged entries whose value is below this.
                    type: number
                  quotes:
                    description: 'How a quoted field holds a quote: doubled, after
                      a backslash, or none if fields are never quoted. Default: double.'
                    enum:
                    - double
                    - backslash
                    - none
                    type: string
                  readyMarker:
                    description: The name of an object beside the data, such as `_SUCCESS`,
                      without which the data is taken to be unfinished.
                    maxLength: 256
                    type: string
                  scale:
                    description: 'The range of the ratings. A value outside it is
                      a malformed row. Default: the data''s own range.'
                    properties:
                      max:
                        description: The highest rating.
                        type: number
                      min:
                        description: The lowest rating.
                        type: number
                    required:
                    - max
                    - min
                    type: object
                    x-kubernetes-validations:
                    - message: min must be below max
                      rule: self.min < self.max
                  seenEvents:
                    description: 'The kinds of event that hide an item from its user''s
                      lists, such as `[buy]`. Default: all.'
                    items:
                      description: Scalar is the text of a value that may be written
                        as a string, a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  uri:
                    description: |-
                      An object, or a prefix ending in /. Delimited text or JSON Lines, plain or with gzip or zstd; Parquet; or a Delta table.
                      With `live`, the prefix may be empty, or left out.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: write s3://bucket/key for an object, or s3://bucket/prefix/
                        for all under a prefix
                      rule: self.matches('^s3://[^/@:]+(/.*)?$')
                  values:
                    description: 'How merged values are transformed. Default: raw
                      for ratings; counts are flattened.'
                    enum:
                    - raw
                    - binary
                    - log
                    type: string
                  window:
                    description: Keeps only the rows within this time of the newest,
                      such as 90d.
                    maxLength: 32
                    pattern: ^([0-9]{1,9}(\.[0-9]+)?[ywdhms])+$
                    type: string
                    x-kubernetes-validations:
                    - message: write a time above zero, or leave the field out
                      rule: self.matches('[1-9]')
                type: object
              evaluation:
                description: How each revision's quality is measured.
                properties:
                  at:
                    description: The list lengths at which to measure. 10 is always
                      among them.
                    items:
                      format: int32
                      maximum: 1000
                      minimum: 1
                      type: integer
                    maxItems: 3
                    type: array
                    x-kubernetes-list-type: set
                  disabled:
                    description: Measures nothing, which makes builds quicker and
                      leaves the gate only the data's size to judge.
                    type: boolean
                  fraction:
                    description: 'The share that is held out: of each user''s entries,
                      0.2 by default, or with a split by date, of all events.'
                    exclusiveMaximum: true
                    exclusiveMinimum: true
                    maximum: 1
                    minimum: 0
                    type: number
                  from:
                    description: 'The cut-off of a split by date, such as "2024-11-01"
                      or "2024-11-01T12:00:00Z". Default: chosen from the data at
                      each build.'
                    maxLength: 40
                    pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$
                    type: string
                  metrics:
                    description: 'The metrics to measure. Default: all but rmse and
                      mae, which cost several builds'' time.'
                    items:
                      enum:
                      - ndcg
                      - precision
                      - recall
                      - map
                      - mrr
                      - hitrate
                      - coverage
                      - rmse
                      - mae
                      type: string
                    maxItems: 9
                    type: array
                    x-kubernetes-list-type: set
                  relevantFrom:
                    description: 'Counts a held-out entry as a hit only from this
                      value up. Default: any that is not disliked or rated low.'
                    type: number
                  repeats:
                    description: Scores the lists that may hold what the user has
                      already seen, as for reorders.
                    type: boolean
                  seed:
                    description: The seed of the hash.
                    format: int64
                    minimum: 0
                    type: integer
                  split:
                    description: |-
                      What is held out: everything from one date on, entries chosen by a seeded hash, or each user's latest.
                      Default: date where the data has times, and otherwise random.
                    enum:
                    - date
                    - random
                    - time
                    type: string
                  users:
                    description: 'The most users to measure, chosen by a fixed hash.
                      Default: 2000.'
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                type: object
              exports:
                description: Files to write with each revision, for a warehouse to
                  read.
                items:
                  description: Export is a file that is written into each revision's
                    folder.
                  properties:
                    boost:
                      description: Conditions with a factor for the score, such as
                        `genre:Comedy^1.5`.
                      items:
                        maxLength: 1024
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    cap:
                      description: Limits on the items of a list that share a value,
                        such as `brand:2`.
                      items:
                        maxLength: 1024
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    fields:
                      description: The catalogue's fields to add as columns, or `"*"`
                        for all.
                      items:
                        maxLength: 1024
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    filter:
                      description: Conditions that each listed item must meet, as
                        in the API, such as `price<20`.
                      items:
                        maxLength: 1024
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    format:
                      description: 'The file''s format. Default: parquet.'
                      enum:
                      - parquet
                      - csv
                      - jsonl
                      type: string
                    kind:
                      description: Whether the file holds the neighbour table, or
                        every user's recommendations.
                      enum:
                      - neighbours
                      - recommendations
                      type: string
                    length:
                      description: 'The most rows for each user or item. Default:
                        10 recommendations, or all neighbours.'
                      format: int32
                      maximum: 1000
                      minimum: 1
                      type: integer
                    new:
                      description: How many places of each user's recommendations
                        are kept for items with few or no users.
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    repeats:
                      description: Whether recommendations may hold what the user
                        already has.
                      type: boolean
                  required:
                  - kind
                  type: object
                maxItems: 6
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: give each pair of kind and format once
                  rule: 'self.all(a, self.exists_one(b, a.kind == b.kind && (has(a.format)
                    ? a.format : ''parquet'') == (has(b.format) ? b.format : ''parquet'')))'
              gate:
                description: What a revision must show before it is served.
                properties:
                  maxDrop:
                    additionalProperties:
                      type: number
                    description: |-
                      The largest share by which each named metric may be worse than the served
                      revision's, such as `{ndcg@10: 0.1}`. Default: 0.5 for ndcg@10, of the fall
                      that new data causes, when enough users were measured to tell.
                    maxProperties: 16
                    type: object
                    x-kubernetes-validations:
                    - message: 'a drop is a share from 0 to 1: write 0.1 for 10%'
                      rule: self.all(m, self[m] >= 0.0 && self[m] <= 1.0)
                  maxShrink:
                    description: |-
                      The largest share of the served revision's interactions, or of its catalogue's values, that may be gone; 1 allows any.
                      Default: 0.5, of the loss that new data causes.
                    maximum: 1
                    minimum: 0
                    type: number
                  maximum:
                    additionalProperties:
                      type: number
                    description: 'The greatest value of each named error, such as
                      `{rmse: 0.95}`.'
                    maxProperties: 16
                    type: object
                  minimum:
                    additionalProperties:
                      type: number
                    description: 'The least value of each named metric, such as `{ndcg@10:
                      0.2}`.'
                    maxProperties: 16
                    type: object
                type: object
              k:
                description: 'How many neighbours each item or user keeps. Default:
                  100.'
                format: int32
                maximum: 10000
                minimum: 1
                type: integer
              live:
                description: |-
                  Takes events, item changes and erasures between builds, in a log beside the revisions. `live: {}` turns it on.
                  The serving pods' key must then be able to write there.
                type: object
              mode:
                description: 'Whether items or users are compared with each other.
                  Default: item.'
                enum:
                - item
                - user
                type: string
              parameters:
                additionalProperties:
                  description: Scalar is the text of a value that may be written as
                    a string, a number or a boolean.
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  The measure's parameters, such as `{minOverlap: 2, shrinkage: 10}`, and
                  those of learned weights: `lambda`, `dropout` and `damping`.
                maxProperties: 32
                type: object
              predictor:
                description: How ratings are predicted.
                properties:
                  k:
                    description: 'How many neighbours a prediction draws on. Default:
                      40.'
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  method:
                    description: 'The formula. Default: baseline.'
                    enum:
                    - baseline
                    - centered
                    - mean
                    type: string
                type: object
              ranking:
                description: |-
                  Whether items are ordered by a blend of signals that is fitted to the data, by the sum over
                  neighbours, or by predicted rating. Default: blend.
                enum:
                - blend
                - sum
                - prediction
                type: string
              rebuild:
                description: Any token. Changing it forces a new revision, even from
                  the same data.
                x-kubernetes-preserve-unknown-fields: true
              refresh:
                description: When to check for new data.
                properties:
                  maxAge:
                    description: 'The model is not Fresh once the data set''s newest
                      file, as of the last check, is older than this. Default: no
                      limit.'
                    maxLength: 32
                    pattern: ^([0-9]{1,9}(\.[0-9]+)?[ywdhms])+$
                    type: string
                    x-kubernetes-validations:
                    - message: write a time above zero, or leave the field out
                      rule: self.matches('[1-9]')
                  schedule:
                    description: |-
                      A cron schedule, such as "0 3 * * *", "@daily" or "@every 6h". Default: never.
                      To check now, change the annotation kindred.dev/refresh.
                    maxLength: 128
                    type: string
                    x-kubernetes-validations:
                    - message: write five cron fields such as '0 3 * * *', or @daily,
                        or '@every 6h'; a time zone goes in timeZone
                      rule: self.matches('^(@(yearly|annually|monthly|weekly|daily|midnight|hourly|every
                        [0-9.hms]+)|[^ =]+( +[^ =]+){4})$')
                  timeZone:
                    description: 'The schedule''s time zone, such as Europe/Berlin.
                      Default: UTC.'
                    maxLength: 64
                    type: string
                type: object
              s3:
                description: How to reach the data set and the catalogue.
                properties:
                  auth:
                    description: 'How requests are signed. Default: secret. workloadIdentity
                      needs a token of the pod''s own; the node''s role is never used.'
                    enum:
                    - secret
                    - workloadIdentity
                    - anonymous
                    type: string
                  caRef:
                    description: Certificates to trust, for a store with a private
                      certificate authority.
                    properties:
                      key:
                        description: 'The key. Default: ca.crt.'
                        maxLength: 253
                        type: string
                      kind:
                        description: 'What holds them. Default: ConfigMap.'
                        enum:
                        - ConfigMap
                        - Secret
                        type: string
                      name:
                        description: The name of the ConfigMap or Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  endpoint:
                    description: 'The store''s address, such as http://minio.storage:9000.
                      Default: AWS.'
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: write http://host:port or https://host, with no path
                        and no credentials
                      rule: self.matches('^https?://[^/@?# ]+/?$')
                  pathStyle:
                    description: 'Whether the bucket is named in the path rather than
                      in the host. Default: chosen by the endpoint.'
                    type: boolean
                  region:
                    description: 'The bucket''s region. Default: asked of the store.'
                    maxLength: 64
                    type: string
                  secretRef:
                    description: A Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                      and, if needed, AWS_SESSION_TOKEN.
                    properties:
                      name:
                        description: The Secret's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'give either secretRef, or auth: workloadIdentity or anonymous'
                  rule: has(self.secretRef) == (!has(self.auth) || self.auth == 'secret')
              serviceAccountName:
                description: |-
                  The service account of the model's pods, for workload identity. Any but
                  the default must be allowed by the operator's administrator.
                maxLength: 253
                type: string
              serving:
                default: {}
                description: The pods that serve. No field here causes a build.
                properties:
                  auth:
                    description: 'The bearer token that the API asks for. Default:
                      one that the operator creates in the Secret `<name>-token`.'
                    properties:
                      disabled:
                        description: Answers anyone who can reach the Service.
                        type: boolean
                      secretRef:
                        description: A Secret whose key `token` holds the token. Pods
                          follow changes to it without a restart.
                        properties:
                          name:
                            description: The Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: give secretRef or disabled, not both
                      rule: '!(has(self.secretRef) && has(self.disabled) && self.disabled)'
                  canary:
                    description: 'With `revision`: has the latest accepted revision
                      answer a share of the users. Remove both to promote it, or this
                      alone to abort.'
                    properties:
                      percent:
                        description: The share of users, from 0 to 100. At 0, only
                          requests with `arm=canary` reach it.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                    required:
                    - percent
                    type: object
                  listUsers:
                    description: Turns on the routes that list users.
                    type: boolean
                  networkPolicy:
                    description: 'Limits who may reach the pods, where the cluster''s
                      network enforces it. `networkPolicy: {}` turns it on.'
                    properties:
                      from:
                        description: 'Who may reach the API, as in a NetworkPolicy''s
                          rule. Default: the pods of the model''s namespace.'
                        items:
                          description: |-
                            NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                            fields are allowed
                          properties:
                            ipBlock:
                              description: |-
                                ipBlock defines policy on a particular IPBlock. If this field is set then
                                neither of the other fields can be.
                              properties:
                                cidr:
                                  description: |-
                                    cidr is a string representing the IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  type: string
                                except:
                                  description: |-
                                    except is a slice of CIDRs that should not be included within an IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                    Except values will be rejected if they are outside the cidr range
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - cidr
                              type: object
                            namespaceSelector:
                              description: |-
                                namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                                standard label selector semantics; if present but empty, it selects all namespaces.

                                If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the namespaces selected by namespaceSelector.
                                Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            podSelector:
                              description: |-
                                podSelector is a label selector which selects pods. This field follows standard label
                                selector semantics; if present but empty, it selects all pods.

                                If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                                Otherwise it selects the pods matching podSelector in the policy's own namespace.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      metricsFrom:
                        description: 'Who may reach the metrics. Default: the pods
                          of every namespace.'
                        items:
                          description: |-
                            NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                            fields are allowed
                          properties:
                            ipBlock:
                              description: |-
                                ipBlock defines policy on a particular IPBlock. If this field is set then
                                neither of the other fields can be.
                              properties:
                                cidr:
                                  description: |-
                                    cidr is a string representing the IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  type: string
                                except:
                                  description: |-
                                    except is a slice of CIDRs that should not be included within an IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                    Except values will be rejected if they are outside the cidr range
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - cidr
                              type: object
                            namespaceSelector:
                              description: |-
                                namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                                standard label selector semantics; if present but empty, it selects all namespaces.

                                If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the namespaces selected by namespaceSelector.
                                Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            podSelector:
                              description: |-
                                podSelector is a label selector which selects pods. This field follows standard label
                                selector semantics; if present but empty, it selects all pods.

                                If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                                Otherwise it selects the pods matching podSelector in the policy's own namespace.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  pod:
                    description: Where the pods run, and how they are marked, with
                      the fields of `build.pod`.
                    properties:
                      affinity:
                        description: As in a pod's spec.
                        properties:
                          nodeAffinity:
                            description: Describes node affinity scheduling rules
                              for the pod.
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and adding
                                  "weight" to the sum if the node matches the corresponding matchExpressions; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: |-
                                    An empty preferred scheduling term matches all objects with implicit weight 0
                                    (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                                  properties:
                                    preference:
                                      description: A node selector term, associated
                                        with the corresponding weight.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      description: Weight associated with matching
                                        the corresponding nodeSelectorTerm, in the
                                        range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to an update), the system
                                  may or may not try to eventually evict the pod from its node.
                                properties:
                                  nodeSelectorTerms:
                                    description: Required. A list of node selector
                                      terms. The terms are ORed.
                                    items:
                                      description: |-
                                        A null or empty node selector term matches no objects. The requirements of
                                        them are ANDed.
                                        The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            description: Describes pod affinity scheduling rules (e.g.
                              co-locate this pod in the same node, zone, etc. as some
                              other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and adding
                                  "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: The weights of all of the matched WeightedPodAffinityTerm
                                    fields are added per-node to find the most preferred
                                    node(s)
                                  properties:
                                    podAffinityTerm:
                                      description: Required. A pod affinity term,
                                        associated with the corresponding weight.
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      description: |-
                                        weight associated with matching the corresponding podAffinityTerm,
                                        in the range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to a pod label update), the
                                  system may or may not try to eventually evict the pod from its node.
                                  When there are multiple elements, the lists of nodes corresponding to each
                                  podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                items:
                                  description: |-
                                    Defines a set of pods (namely those matching the labelSelector
                                    relative to the given namespace(s)) that this pod should be
                                    co-located (affinity) or not co-located (anti-affinity) with,
                                    where co-located is defined as running on a node whose value of
                                    the label with key <topologyKey> matches that of any node on which
                                    a pod of the set of pods is running
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            description: Describes pod anti-affinity scheduling rules
                              (e.g. avoid putting this pod in the same node, zone,
                              etc. as some other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the anti-affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling anti-affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and subtracting
                                  "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: The weights of all of the matched WeightedPodAffinityTerm
                                    fields are added per-node to find the most preferred
                                    node(s)
                                  properties:
                                    podAffinityTerm:
                                      description: Required. A pod affinity term,
                                        associated with the corresponding weight.
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      description: |-
                                        weight associated with matching the corresponding podAffinityTerm,
                                        in the range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the anti-affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the anti-affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to a pod label update), the
                                  system may or may not try to eventually evict the pod from its node.
                                  When there are multiple elements, the lists of nodes corresponding to each
                                  podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                items:
                                  description: |-
                                    Defines a set of pods (namely those matching the labelSelector
                                    relative to the given namespace(s)) that this pod should be
                                    co-located (affinity) or not co-located (anti-affinity) with,
                                    where co-located is defined as running on a node whose value of
                                    the label with key <topologyKey> matches that of any node on which
                                    a pod of the set of pods is running
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: a weight in nodeAffinity is from 1 to 100
                          rule: '!has(self.nodeAffinity) || !has(self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                            || self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t,
                            t.weight >= 1 && t.weight <= 100)'
                        - message: a weight in podAffinity is from 1 to 100
                          rule: '!has(self.podAffinity) || !has(self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                            || self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t,
                            t.weight >= 1 && t.weight <= 100)'
                        - message: a weight in podAntiAffinity is from 1 to 100
                          rule: '!has(self.podAntiAffinity) || !has(self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                            || self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t,
                            t.weight >= 1 && t.weight <= 100)'
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the pods.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the pods.
                        type: object
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: As in a pod's spec.
                        type: object
                      priorityClassName:
                        description: As in a pod's spec.
                        type: string
                      tolerations:
                        description: As in a pod's spec.
                        items:
                          description: |-
                            The pod this Toleration is attached to tolerates any taint that matches
                            the triple <key,value,effect> using the matching operator <operator>.
                          properties:
                            effect:
                              description: |-
                                Effect indicates the taint effect to match. Empty means match all taint effects.
                                When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                              type: string
                            key:
                              description: |-
                                Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                              type: string
                            operator:
                              description: |-
                                Operator represents a key's relationship to the value.
                                Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                Exists is equivalent to wildcard for value, so that a pod can
                                tolerate all taints of a particular category.
                                Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                              type: string
                            tolerationSeconds:
                              description: |-
                                TolerationSeconds represents the period of time the toleration (which must be
                                of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                it is not set, which means tolerate the taint forever (do not evict). Zero and
                                negative values will be treated as 0 (evict immediately) by the system.
                              format: int64
                              type: integer
                            value:
                              description: |-
                                Value is the taint value the toleration matches to.
                                If the operator is Exists, the value should be empty, otherwise just a regular string.
                              type: string
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  replicas:
                    default: 1
                    description: 'How many pods serve. Two or more get a disruption
                      budget. Default: 1.'
                    format: int32
                    maximum: 10000
                    minimum: 0
                    type: integer
                  resources:
                    description: |-
                      Each pod's resources. Default: a request of 20m CPU and a limit of 1; a
                      request of 64Mi plus the size of the revision and of any canary, and a limit of 512Mi plus 1.5 times that size.
                      Raise the CPU request before an autoscaler targets a percentage of it.
                    properties:
                      limits:
                        additionalProperties:
                          description: Quantity is an amount of a resource, such as
                            500m or 2Gi.
                          pattern: ^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: What the pod may not exceed.
                        type: object
                      requests:
                        additionalProperties:
                          description: Quantity is an amount of a resource, such as
                            500m or 2Gi.
                          pattern: ^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: 'What the pod is guaranteed, such as `{cpu: 500m,
                          memory: 1Gi}`.'
                        type: object
                    type: object
                  revision:
                    description: 'Serves this kept revision, whatever the gate says
                      of it. Default: the latest that passed the gate.'
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                  s3SecretRef:
                    description: A Secret with a read-only key, which the pods use
                      instead of the one that writes revisions.
                    properties:
                      name:
                        description: The Secret's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  service:
                    description: How the Service is marked.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the Service, such as those that
                          an ingress controller or a mesh reads.
                        type: object
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'a canary needs a pinned revision beside it: set serving.revision,
                    or remove both to promote the canary'
                  rule: '!has(self.canary) || has(self.revision)'
              similarity:
                description: 'The similarity measure. Default: cosine, which in a
                  blend of items needs two shared users.'
                enum:
                - adjusted-cosine
                - asymmetric-cosine
                - bhattacharyya
                - bm25
                - centered-cosine
                - cjmsd
                - constrained-pearson
                - cosine
                - cosine-corated
                - gravity
                - jaccard
                - jmsd
                - log-likelihood
                - msd
                - nhsm
                - pearson
                - pearson-baseline
                - pearson-corated
                - pip
                - pss
                - rp3beta
                - significance
                - singularity
                - tfidf
                - tversky
                type: string
              storage:
                description: Where revisions go, and how many stay.
                properties:
                  keep:
                    description: 'How many accepted revisions stay. One that is served
                      or pinned always does. Default: 5.'
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  s3:
                    description: 'How to reach the revisions, with the fields of `spec.s3`.
                      Default: as the data set is reached.'
                    properties:
                      auth:
                        description: 'How requests are signed. Default: secret. workloadIdentity
                          needs a token of the pod''s own; the node''s role is never
                          used.'
                        enum:
                        - secret
                        - workloadIdentity
                        - anonymous
                        type: string
                      caRef:
                        description: Certificates to trust, for a store with a private
                          certificate authority.
                        properties:
                          key:
                            description: 'The key. Default: ca.crt.'
                            maxLength: 253
                            type: string
                          kind:
                            description: 'What holds them. Default: ConfigMap.'
                            enum:
                            - ConfigMap
                            - Secret
                            type: string
                          name:
                            description: The name of the ConfigMap or Secret.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: 'The store''s address, such as http://minio.storage:9000.
                          Default: AWS.'
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: write http://host:port or https://host, with no
                            path and no credentials
                          rule: self.matches('^https?://[^/@?# ]+/?$')
                      pathStyle:
                        description: 'Whether the bucket is named in the path rather
                          than in the host. Default: chosen by the endpoint.'
                        type: boolean
                      region:
                        description: 'The bucket''s region. Default: asked of the
                          store.'
                        maxLength: 64
                        type: string
                      secretRef:
                        description: A Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                          and, if needed, AWS_SESSION_TOKEN.
                        properties:
                          name:
                            description: The Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'give either secretRef, or auth: workloadIdentity or
                        anonymous'
                      rule: has(self.secretRef) == (!has(self.auth) || self.auth ==
                        'secret')
                  uri:
                    description: |-
                      The prefix under which revisions go, in `<cluster>/<namespace>/<name>/<revision>/`.
                      Default: kindred/ in the data set's bucket.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: write s3://bucket/key for an object, or s3://bucket/prefix/
                        for all under a prefix
                      rule: self.matches('^s3://[^/@:]+(/.*)?$')
                type: object
              suspend:
                description: Starts no builds and no checks for new data. A running
                  build finishes, and serving goes on.
                type: boolean
              tuning:
                description: 'Searches, at each build, for the best of the settings
                  that are left unset. `tuning: {}` turns it on.'
                properties:
                  metric:
                    description: 'The metric to improve. Default: ndcg@10.'
                    maxLength: 32
                    type: string
                  trials:
                    description: 'The most settings to try. Default: 40, or 10 for
                      a blend of large data.'
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                type: object
              weights:
                description: 'Whether neighbours count by their similarity, or by
                  weights learned for each item. Default: similarity.'
                enum:
                - similarity
                - learned
                type: string
            required:
            - s3
            type: object
            x-kubernetes-validations:
            - message: 'weights: learned needs mode: item'
              rule: '!has(self.weights) || self.weights != ''learned'' || !has(self.mode)
                || self.mode == ''item'''
            - message: 'weights: learned takes k up to 2000'
              rule: '!has(self.weights) || self.weights != ''learned'' || !has(self.k)
                || self.k <= 2000'
            - message: 'a gate on metrics needs evaluation: remove evaluation.disabled'
              rule: '!has(self.evaluation) || !has(self.evaluation.disabled) || !self.evaluation.disabled
                || !has(self.gate) || !(has(self.gate.minimum) || has(self.gate.maximum)
                || has(self.gate.maxDrop))'
            - message: dataset.uri is required; a model of live events alone needs
                live and storage.uri in its place
              rule: has(self.dataset) && has(self.dataset.uri) || has(self.live) &&
                has(self.storage) && has(self.storage.uri)
          status:
            default: {}
            description: What has been built, and what is served.
            properties:
              build:
                description: The current or last build, or check for new data.
                properties:
                  failedInputs:
                    description: A digest of the revision, resources and image with
                      which a build ran out of memory. It is not tried again with
                      those.
                    type: string
                  failures:
                    description: How many attempts in a row have failed.
                    format: int32
                    type: integer
                  goal:
                    description: A digest of what was asked for. The task is abandoned
                      when this no longer matches the spec.
                    type: string
                  job:
                    description: The Job, whose pods have the logs. After a check
                      that found no new data, that of the last build.
                    type: string
                  message:
                    description: The cause of the last failure, and what to do about
                      it.
                    type: string
                  reason:
                    description: The cause of the last failure, in one word.
                    type: string
                  retryAt:
                    description: When the next attempt starts.
                    format: date-time
                    type: string
                  revision:
                    description: The revision that is being verified, or built.
                    type: string
                  since:
                    description: When the state began.
                    format: date-time
                    type: string
                  state:
                    description: Waiting, Running, Failed or Succeeded.
                    type: string
                  stored:
                    description: Whether that revision is stored already, so that
                      its build needs no slot.
                    type: boolean
                  task:
                    description: 'The step: look (a check for new data), build, prepare,
                      shard, publish, find, verify or clean.'
                    type: string
                required:
                - since
                - state
                - task
                type: object
              buildMemory:
                description: The memory that the data was found to need, where that
                  is above the default. Builds get it unless `build.resources` sets
                  a limit.
                pattern: ^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$
                x-kubernetes-int-or-string: true
              buildStorage:
                description: The ephemeral storage that builds request, where the
                  data needs much and `build.resources` names none.
                pattern: ^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$
                x-kubernetes-int-or-string: true
              builtSpec:
                description: A digest of the spec's build settings when a build last
                  succeeded.
                type: string
              canary:
                description: The revision that answers a share of the users beside
                  the pinned one. Absent with no `serving.canary`, once the pods have
                  dropped it.
                properties:
                  message:
                    description: Why the latest accepted revision is not the canary,
                      if it is not.
                    type: string
                  percent:
                    description: The share of users that it answers.
                    format: int32
                    type: integer
                  quality:
                    description: Its nDCG@10, and that of recommending the most popular
                      items, as in `servingQuality`.
                    type: string
                  revision:
                    description: The revision that was last rolled out to every pod
                      as the canary.
                    type: string
                  target:
                    description: What the serving pods are told to load as the canary.
                    properties:
                      location:
                        description: The prefix that holds the revision's folder.
                        type: string
                      percent:
                        description: The share of users.
                        format: int32
                        type: integer
                      revision:
                        description: The revision's name.
                        type: string
                    required:
                    - location
                    - percent
                    - revision
                    type: object
                  verification:
                    description: The check of the next canary, until it succeeds.
                      It has the fields of `build`.
                    properties:
                      failedInputs:
                        description: A digest of the revision, resources and image
                          with which a build ran out of memory. It is not tried again
                          with those.
                        type: string
                      failures:
                        description: How many attempts in a row have failed.
                        format: int32
                        type: integer
                      goal:
                        description: A digest of what was asked for. The task is abandoned
                          when this no longer matches the spec.
                        type: string
                      job:
                        description: The Job, whose pods have the logs. After a check
                          that found no new data, that of the last build.
                        type: string
                      message:
                        description: The cause of the last failure, and what to do
                          about it.
                        type: string
                      reason:
                        description: The cause of the last failure, in one word.
                        type: string
                      retryAt:
                        description: When the next attempt starts.
                        format: date-time
                        type: string
                      revision:
                        description: The revision that is being verified, or built.
                        type: string
                      since:
                        description: When the state began.
                        format: date-time
                        type: string
                      state:
                        description: Waiting, Running, Failed or Succeeded.
                        type: string
                      stored:
                        description: Whether that revision is stored already, so that
                          its build needs no slot.
                        type: boolean
                      task:
                        description: 'The step: look (a check for new data), build,
                          prepare, shard, publish, find, verify or clean.'
                        type: string
                    required:
                    - since
                    - state
                    - task
                    type: object
                type: object
              cleanup:
                description: The removal of old revisions, until it succeeds. It has
                  the fields of `build`.
                properties:
                  failedInputs:
                    description: A digest of the revision, resources and image with
                      which a build ran out of memory. It is not tried again with
                      those.
                    type: string
                  failures:
                    description: How many attempts in a row have failed.
                    format: int32
                    type: integer
                  goal:
                    description: A digest of what was asked for. The task is abandoned
                      when this no longer matches the spec.
                    type: string
                  job:
                    description: The Job, whose pods have the logs. After a check
                      that found no new data, that of the last build.
                    type: string
                  message:
                    description: The cause of the last failure, and what to do about
                      it.
                    type: string
                  reason:
                    description: The cause of the last failure, in one word.
                    type: string
                  retryAt:
                    description: When the next attempt starts.
                    format: date-time
                    type: string
                  revision:
                    description: The revision that is being verified, or built.
                    type: string
                  since:
                    description: When the state began.
                    format: date-time
                    type: string
                  state:
                    description: Waiting, Running, Failed or Succeeded.
                    type: string
                  stored:
                    description: Whether that revision is stored already, so that
                      its build needs no slot.
                    type: boolean
                  task:
                    description: 'The step: look (a check for new data), build, prepare,
                      shard, publish, find, verify or clean.'
                    type: string
                required:
                - since
                - state
                - task
                type: object
              conditions:
                description: '`Ready`, `Available`, `Reconciling`, `Stalled` and `Fresh`.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dataTime:
                description: When the data set's newest file was written, as of the
                  last check.
                format: date-time
                type: string
              history:
                description: The kept revisions, latest first.
                items:
                  description: HistoryEntry is a kept revision.
                  properties:
                    buildSeconds:
                      description: How long the build took.
                      type: number
                    bytes:
                      description: The size of what a serving pod loads.
                      format: int64
                      type: integer
                    catalogValues:
                      description: How many pairs of item and attribute have a value
                        in its catalogue.
                      format: int64
                      type: integer
                    comparison:
                      description: What the gate needs to tell the effect of new data
                        from that of an edit.
                      properties:
                        baseline:
                          description: The figures of `previous`, measured again by
                            a random split, as `control` then is. Absent where its
                            own figures can be compared.
                          properties:
                            catalogValues:
                              description: How many pairs of item and attribute have
                                a value in its catalogue.
                              format: int64
                              type: integer
                            evaluatedUsers:
                              description: How many users the metrics rest on.
                              format: int64
                              type: integer
                            interactions:
                              description: How many pairs of user and item it holds.
                              format: int64
                              type: integer
                            items:
                              description: How many items it knows.
                              format: int64
                              type: integer
                            metrics:
                              additionalProperties:
                                type: number
                              description: Its quality on held-out data.
                              type: object
                            protocol:
                              description: How the metrics were measured. Only those
                                of equal protocols are compared.
                              type: string
                          type: object
                        control:
                          description: The figures of the settings of `previous` on
                            this revision's data.
                          properties:
                            catalogValues:
                              description: How many pairs of item and attribute have
                                a value in its catalogue.
                              format: int64
                              type: integer
                            evaluatedUsers:
                              description: How many users the metrics rest on.
                              format: int64
                              type: integer
                            interactions:
                              description: How many pairs of user and item it holds.
                              format: int64
                              type: integer
                            items:
                              description: How many items it knows.
                              format: int64
                              type: integer
                            metrics:
                              additionalProperties:
                                type: number
                              description: Its quality on held-out data.
                              type: object
                            protocol:
                              description: How the metrics were measured. Only those
                                of equal protocols are compared.
                              type: string
                          type: object
                        remeasured:
                          additionalProperties:
                            type: number
                          description: 'Where `previous` has another protocol: the
                            metrics of `control`, measured again as this revision''s
                            are.'
                          type: object
                        sameCatalog:
                          description: The same for the catalogue.
                          type: boolean
                        sameData:
                          description: 'Whether new data played no part: the files
                            are those of `previous`, or `dataset.uri` was edited.'
                          type: boolean
                      type: object
                    damage:
                      description: Which of its files is missing or changed, if one
                        is.
                      type: string
                    evaluatedUsers:
                      description: How many users the metrics rest on.
                      format: int64
                      type: integer
                    exports:
                      description: The names of the exported files in the revision's
                        folder.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    interactions:
                      description: How many pairs of user and item it holds.
                      format: int64
                      type: integer
                    items:
                      description: How many items it knows.
                      format: int64
                      type: integer
                    location:
                      description: The prefix that holds the revision's folder.
                      type: string
                    message:
                      description: Why it fails the gate, or that it does no better
                        than popularity.
                      type: string
                    metrics:
                      additionalProperties:
                        type: number
                      description: Its quality on held-out data.
                      type: object
                    popularity:
                      additionalProperties:
                        type: number
                      description: The metrics of recommending the most popular items
                        to everyone.
                      type: object
                    previous:
                      description: The name, counts and metrics of the revision that
                        was served when this one was last built or reused.
                      properties:
                        catalogValues:
                          description: How many pairs of item and attribute have a
                            value in its catalogue.
                          format: int64
                          type: integer
                        evaluatedUsers:
                          description: How many users the metrics rest on.
                          format: int64
                          type: integer
                        interactions:
                          description: How many pairs of user and item it holds.
                          format: int64
                          type: integer
                        items:
                          description: How many items it knows.
                          format: int64
                          type: integer
                        metrics:
                          additionalProperties:
                            type: number
                          description: Its quality on held-out data.
                          type: object
                        protocol:
                          description: How the metrics were measured. Only those of
                            equal protocols are compared.
                          type: string
                        readingDigest:
                          description: 'A digest of `dataset`: its address and how
                            it is read.'
                          type: string
                        revision:
                          description: The revision's name.
                          type: string
                        settingsDigest:
                          description: A digest of all that names the revision, except
                            the data itself and `rebuild`.
                          type: string
                        successMarker:
                          description: Whether the data had a `_SUCCESS` file beside
                            it.
                          type: boolean
                        users:
                          description: How many users it knows.
                          format: int64
                          type: integer
                      required:
                      - revision
                      type: object
                    protocol:
                      description: How the metrics were measured. Only those of equal
                        protocols are compared.
                      type: string
                    readingDigest:
                      description: 'A digest of `dataset`: its address and how it
                        is read.'
                      type: string
                    repairedAt:
                      description: When it was last found whole after damage.
                      format: date-time
                      type: string
                    revision:
                      description: The revision's name.
                      type: string
                    settingsDigest:
                      description: A digest of all that names the revision, except
                        the data itself and `rebuild`.
                      type: string
                    successMarker:
                      description: Whether the data had a `_SUCCESS` file beside it.
                      type: boolean
                    time:
                      description: When it was built.
                      format: date-time
                      type: string
                    tuned:
                      description: The settings that tuning chose, named as in the
                        spec. `values` is `dataset.values`.
                      properties:
                        k:
                          description: 'How many neighbours each item or user keeps.
                            Default: 100.'
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mode:
                          description: 'Whether items or users are compared with each
                            other. Default: item.'
                          enum:
                          - item
                          - user
                          type: string
                        parameters:
                          additionalProperties:
                            description: Scalar is the text of a value that may be
                              written as a string, a number or a boolean.
                            x-kubernetes-preserve-unknown-fields: true
                          description: |-
                            The measure's parameters, such as `{minOverlap: 2, shrinkage: 10}`, and
                            those of learned weights: `lambda`, `dropout` and `damping`.
                          maxProperties: 32
                          type: object
                        predictor:
                          description: How ratings are predicted.
                          properties:
                            k:
                              description: 'How many neighbours a prediction draws
                                on. Default: 40.'
                              format: int32
                              maximum: 10000
                              minimum: 1
                              type: integer
                            method:
                              description: 'The formula. Default: baseline.'
                              enum:
                              - baseline
                              - centered
                              - mean
                              type: string
                          type: object
                        ranking:
                          description: |-
                            Whether items are ordered by a blend of signals that is fitted to the data, by the sum over
                            neighbours, or by predicted rating. Default: blend.
                          enum:
                          - blend
                          - sum
                          - prediction
                          type: string
                        similarity:
                          description: 'The similarity measure. Default: cosine, which
                            in a blend of items needs two shared users.'
                          enum:
                          - adjusted-cosine
                          - asymmetric-cosine
                          - bhattacharyya
                          - bm25
                          - centered-cosine
                          - cjmsd
                          - constrained-pearson
                          - cosine
                          - cosine-corated
                          - gravity
                          - jaccard
                          - jmsd
                          - log-likelihood
                          - msd
                          - nhsm
                          - pearson
                          - pearson-baseline
                          - pearson-corated
                          - pip
                          - pss
                          - rp3beta
                          - significance
                          - singularity
                          - tfidf
                          - tversky
                          type: string
                        values:
                          description: The choice for dataset.values.
                          type: string
                        weights:
                          description: 'Whether neighbours count by their similarity,
                            or by weights learned for each item. Default: similarity.'
                          enum:
                          - similarity
                          - learned
                          type: string
                      type: object
                    users:
                      description: How many users it knows.
                      format: int64
                      type: integer
                    verdict:
                      description: Accepted or Rejected by the gate; Overridden if
                        it fails the gate now, but was served or accepted before.
                      type: string
                    warnings:
                      description: What the build skipped or doubted.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    wasAccepted:
                      description: Whether the gate has ever accepted it. Only such
                        a revision takes the place of a damaged one.
                      type: boolean
                  required:
                  - location
                  - revision
                  - verdict
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              jobCount:
                description: How many Jobs have been started. It makes their names
                  unique.
                format: int64
                type: integer
              lastBuildJob:
                description: The Job of the last build, which is kept for its logs.
                type: string
              lastRefreshRequest:
                description: The value of the annotation kindred.dev/refresh that
                  was last acted on.
                type: string
              lastRefreshTime:
                description: When the last check for new data began.
                format: date-time
                type: string
              latestRevision:
                description: The revision that the last successful build gave, served
                  or not.
                type: string
              observedGeneration:
                default: -1
                description: The generation that the conditions speak of.
                format: int64
                type: integer
              queuePosition:
                description: A waiting build's place in the queue for a slot, from
                  1. Absent beyond the 20th.
                format: int32
                type: integer
              readyReplicas:
                description: How many serving pods answer.
                format: int32
                type: integer
              recovery:
                description: The search for a stored revision to serve, after a restore
                  or in place of a damaged one. It has the fields of `build`.
                properties:
                  failedInputs:
                    description: A digest of the revision, resources and image with
                      which a build ran out of memory. It is not tried again with
                      those.
                    type: string
                  failures:
                    description: How many attempts in a row have failed.
                    format: int32
                    type: integer
                  goal:
                    description: A digest of what was asked for. The task is abandoned
                      when this no longer matches the spec.
                    type: string
                  job:
                    description: The Job, whose pods have the logs. After a check
                      that found no new data, that of the last build.
                    type: string
                  message:
                    description: The cause of the last failure, and what to do about
                      it.
                    type: string
                  reason:
                    description: The cause of the last failure, in one word.
                    type: string
                  retryAt:
                    description: When the next attempt starts.
                    format: date-time
                    type: string
                  revision:
                    description: The revision that is being verified, or built.
                    type: string
                  since:
                    description: When the state began.
                    format: date-time
                    type: string
                  state:
                    description: Waiting, Running, Failed or Succeeded.
                    type: string
                  stored:
                    description: Whether that revision is stored already, so that
                      its build needs no slot.
                    type: boolean
                  task:
                    description: 'The step: look (a check for new data), build, prepare,
                      shard, publish, find, verify or clean.'
                    type: string
                required:
                - since
                - state
                - task
                type: object
              replicas:
                description: How many serving pods there are.
                format: int32
                type: integer
              selector:
                description: Selects the serving pods, for autoscalers.
                type: string
              servingBuiltAt:
                description: When the served revision was built.
                format: date-time
                type: string
              servingQuality:
                description: The served revision's nDCG@10, and that of recommending
                  the most popular items.
                type: string
              servingRevision:
                description: The revision that was last rolled out to every pod.
                type: string
              target:
                description: What the serving pods are told to load. It changes only
                  after a Job has succeeded with it.
                properties:
                  live:
                    description: The prefix that holds the live log, if there is one.
                    type: string
                  location:
                    description: The prefix that holds the revision's folder.
                    type: string
                  revision:
                    description: The revision's name.
                    type: string
                  s3:
                    description: How the store is reached, with the fields of `spec.s3`.
                    properties:
                      auth:
                        description: 'How requests are signed. Default: secret. workloadIdentity
                          needs a token of the pod''s own; the node''s role is never
                          used.'
                        enum:
                        - secret
                        - workloadIdentity
                        - anonymous
                        type: string
                      caRef:
                        description: Certificates to trust, for a store with a private
                          certificate authority.
                        properties:
                          key:
                            description: 'The key. Default: ca.crt.'
                            maxLength: 253
                            type: string
                          kind:
                            description: 'What holds them. Default: ConfigMap.'
                            enum:
                            - ConfigMap
                            - Secret
                            type: string
                          name:
                            description: The name of the ConfigMap or Secret.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: 'The store''s address, such as http://minio.storage:9000.
                          Default: AWS.'
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: write http://host:port or https://host, with no
                            path and no credentials
                          rule: self.matches('^https?://[^/@?# ]+/?$')
                      pathStyle:
                        description: 'Whether the bucket is named in the path rather
                          than in the host. Default: chosen by the endpoint.'
                        type: boolean
                      region:
                        description: 'The bucket''s region. Default: asked of the
                          store.'
                        maxLength: 64
                        type: string
                      secretRef:
                        description: A Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                          and, if needed, AWS_SESSION_TOKEN.
                        properties:
                          name:
                            description: The Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'give either secretRef, or auth: workloadIdentity or
                        anonymous'
                      rule: has(self.secretRef) == (!has(self.auth) || self.auth ==
                        'secret')
                  serviceAccountName:
                    description: The pods' service account.
                    type: string
                required:
                - location
                - revision
                - s3
                type: object
              tokenSecret:
                description: The Secret whose key `token` holds the API's bearer token.
                type: string
              upgrading:
                description: Whether the serving pods are being replaced because the
                  operator or its settings changed.
                type: boolean
              url:
                description: The API's address within the cluster.
                type: string
              verification:
                description: The check of a pinned revision or of new credentials,
                  until it succeeds. It has the fields of `build`.
                properties:
                  failedInputs:
                    description: A digest of the revision, resources and image with
                      which a build ran out of memory. It is not tried again with
                      those.
                    type: string
                  failures:
                    description: How many attempts in a row have failed.
                    format: int32
                    type: integer
                  goal:
                    description: A digest of what was asked for. The task is abandoned
                      when this no longer matches the spec.
                    type: string
                  job:
                    description: The Job, whose pods have the logs. After a check
                      that found no new data, that of the last build.
                    type: string
                  message:
                    description: The cause of the last failure, and what to do about
                      it.
                    type: string
                  reason:
                    description: The cause of the last failure, in one word.
                    type: string
                  retryAt:
                    description: When the next attempt starts.
                    format: date-time
                    type: string
                  revision:
                    description: The revision that is being verified, or built.
                    type: string
                  since:
                    description: When the state began.
                    format: date-time
                    type: string
                  state:
                    description: Waiting, Running, Failed or Succeeded.
                    type: string
                  stored:
                    description: Whether that revision is stored already, so that
                      its build needs no slot.
                    type: boolean
                  task:
                    description: 'The step: look (a check for new data), build, prepare,
                      shard, publish, find, verify or clean.'
                    type: string
                required:
                - since
                - state
                - task
                type: object
              warnings:
                description: What is not a failure but needs attention, such as a
                  setting above the administrator's limit.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'the name also names a Service: use at most 63 lower-case letters,
            digits and hyphens, starting with a letter'
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.serving.replicas
        statusReplicasPath: .status.replicas
      status: {}
