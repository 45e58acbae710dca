{{- $values := .Values.monitoring.serviceMonitors }}
{{- if $values.enabled }}
{{- /* The gateway has one of its own, because only it may speak TLS. */}}
{{- range $id, $operator := dict "gateway" "In" "services" "NotIn" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "cadre.monitoringMetadata" (dict "root" $ "id" $id "labels" $values.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "cadre.selectorLabels" $ | nindent 6 }}
      cadre.dev/metrics: 'true'
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: {{ $operator }}, values: [gateway] }
  endpoints:
    - port: http
      interval: {{ quote $values.interval }}
      {{- if and (eq $id "gateway") $.Values.api.tlsSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ include "cadre.host" (dict "root" $ "name" "gateway") }}
        {{- with $.Values.caBundle.configMap }}
        ca:
          configMap: { name: {{ quote . }}, key: {{ quote $.Values.caBundle.key }} }
        {{- end }}
      {{- end }}
      # The operator would name `service` after the Service, and rename the metrics' own label.
      honorLabels: true
      relabelings:
        - sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
          targetLabel: service
        - targetLabel: job
          replacement: {{ include "cadre.prometheusJob" $ | quote }}
{{- end }}
{{- end }}
