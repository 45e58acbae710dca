{{- /* What the schema cannot say. This file renders nothing. */ -}}
{{- $services := include "cadre.services" . | fromYaml }}

{{- if eq (include "cadre.runNamespace" .) .Release.Namespace }}
{{- fail "runs.namespace must differ from the release's: whoever starts a Job there can read its Secrets" }}
{{- end }}

{{- with .Values.nats.external }}
{{- if and .url (not .monitorUrl) (not .skipFsyncCheck) }}
{{- fail "nats.external.monitorUrl is needed to check that NATS syncs before it acknowledges: set it, or nats.external.skipFsyncCheck" }}
{{- end }}
{{- if contains "@" .url }}
{{- fail "nats.external.url must hold no password: each service takes its own from nats.existingSecret" }}
{{- end }}
{{- end }}

{{- /* A lone server that joins a cluster drops its streams, and fewer servers may lack a quorum. */}}
{{- if not .Values.nats.external.url }}
{{- $wanted := int .Values.nats.replicas }}
{{- $had := 0 }}
{{- range until 5 }}
{{- $claim := printf "data-%s-nats-%d" (include "cadre.fullname" $) . }}
{{- if lookup "v1" "PersistentVolumeClaim" $.Release.Namespace $claim }}{{ $had = add1 . }}{{ end }}
{{- end }}
{{- if or (lt $wanted $had) (and (eq $had 1) (gt $wanted 1)) }}
{{- fail (printf "nats.replicas cannot go from %d to %d without losing the log: keep it, or restore a backup into empty volumes" $had $wanted) }}
{{- end }}
{{- end }}

{{- if and .Values.ingress.enabled (not .Values.ingress.host) }}
{{- fail "ingress.enabled needs ingress.host" }}
{{- end }}

{{- if and .Values.oidc.issuer (not (and .Values.oidc.clientId (include "cadre.publicUrl" .))) }}
{{- fail "oidc.issuer needs oidc.clientId, and publicUrl or an ingress for people to come back to" }}
{{- end }}

{{- with .Values.forge }}
{{- if dig "forge" "autoscaling" "enabled" false $.Values.services }}
{{- fail "the Forge scales on its jobs: set forge.keda.enabled in place of services.forge.autoscaling" }}
{{- end }}
{{- if and .keda.enabled (not .keda.prometheusUrl) }}
{{- fail "forge.keda.enabled needs forge.keda.prometheusUrl" }}
{{- end }}
{{- $most := ternary .keda.maxReplicas $services.forge.replicas .keda.enabled }}
{{- if and (gt (int $most) 1) .cache.enabled (not .cache.existingClaim) (ne .cache.accessMode "ReadWriteMany") }}
{{- fail "several Forges cannot share this cache: set forge.cache.accessMode to ReadWriteMany, or forge.cache.enabled to false" }}
{{- end }}
{{- end }}

{{- range $kind := list "variables" "gitFiles" }}
{{- $push := get $.Values.credentials.push $kind }}
{{- range $other, $secrets := omit $.Values.credentials "push" }}
{{- if and $push (has $push (values $secrets)) }}
{{- fail (printf "credentials.push and credentials.%s both name %s: only the integrator may hold what can push" $other $push) }}
{{- end }}
{{- end }}
{{- end }}
