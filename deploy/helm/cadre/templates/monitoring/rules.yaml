{{- with .Values.monitoring.rules }}
{{- if .enabled }}
{{- $job := include "cadre.prometheusJob" $ }}
{{- $spec := $.Files.Get "files/alerts.yaml" | fromYaml }}
{{- range (first $spec.groups).rules }}
{{- $_ := set . "expr" (replace `job="cadre"` (printf "job=%q" $job) .expr) }}
{{- $_ := mergeOverwrite .labels (dict "job" $job "namespace" $.Release.Namespace) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "cadre.monitoringMetadata" (dict "root" $ "id" "alerts" "labels" .labels) | nindent 2 }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- end }}
