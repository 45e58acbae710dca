{{/* The `job` label of this release's metrics, which tells two releases in one Prometheus apart. */}}
{{- define "cadre.prometheusJob" -}}
{{ .Release.Namespace }}/{{ include "cadre.fullname" . }}
{{- end }}

{{/* It takes `root`, `id` and further `labels`. */}}
{{- define "cadre.monitoringMetadata" -}}
{{- $metadata := include "cadre.metadata" (dict "root" .root "name" "monitoring" "id" .id) | fromYaml -}}
{{- range $name, $value := .labels }}
{{- $_ := set $metadata.labels $name (toString $value) }}
{{- end }}
{{- toYaml $metadata -}}
{{- end }}
