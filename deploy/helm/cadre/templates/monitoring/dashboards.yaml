{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
{{- $labels := .labels }}
{{- range $path, $_ := $.Files.Glob "files/dashboards/*.json" }}
{{- $name := base $path | trimSuffix ".json" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "cadre.monitoringMetadata" (dict "root" $ "id" (print "dashboard-" $name) "labels" $labels) | nindent 2 }}
data:
  # Grafana's sidecar writes every chart's dashboards into one folder.
  cadre-{{ $name }}.json: | {{- $.Files.Get $path | trim | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
