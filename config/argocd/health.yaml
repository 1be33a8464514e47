# A patch that teaches Argo CD the health of a RecommenderModel:
#   kubectl patch configmap argocd-cm --namespace argocd --patch-file config/argocd/health.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.kindred.dev_RecommenderModel: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready, stalled, fresh = conditions.Ready, conditions.Stalled or {}, conditions.Fresh or {}

    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    elseif ready.reason == "Suspended" then
      return {status = "Suspended", message = ready.message}
    elseif stalled.status == "True" then
      return {status = "Degraded", message = stalled.message}
    elseif ready.status ~= "True" then
      return {status = "Progressing", message = ready.message}
    elseif fresh.status == "False" then
      -- The model serves, but a refresh failed or was rejected, the data is too old, or a revision is damaged.
      return {status = "Degraded", message = fresh.message}
    end
    return {status = "Healthy", message = ready.message}
