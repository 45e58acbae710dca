{{- range $name, $service := include "cadre.services" . | fromYaml }}
{{- $component := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cadre.metadata" $component | nindent 2 }}
    cadre.dev/metrics: 'true'
spec:
  {{- if ne $name "gateway" }}
  clusterIP: None
  {{- end }}
  selector: {{- include "cadre.selector" $component | nindent 4 }}
  ports:
    {{- $tls := and (eq $name "gateway") $.Values.api.tlsSecret }}
    - { name: http, port: 8080, targetPort: http, appProtocol: {{ if $tls }}https{{ else }}http{{ end }} }
    {{- if eq $name "gateway" }}
    - { name: grpc, port: 8081, targetPort: grpc, appProtocol: {{ if $tls }}https{{ else }}kubernetes.io/h2c{{ end }} }
    - { name: relay, port: 8082, targetPort: relay, appProtocol: tcp }
    {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cadre.metadata" $component | nindent 2 }}
  {{- with $service.serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
automountServiceAccountToken: false
---
{{ include "cadre.disruptionBudget" $component }}
{{- if and $service.autoscaling.enabled (ne $name "forge") (not $.Values.maintenance) }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "cadre.metadata" $component | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "cadre.name" $component }} }
  minReplicas: {{ $service.autoscaling.minReplicas }}
  maxReplicas: {{ $service.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $service.autoscaling.cpuPercent }} }
  {{- if $service.runs }}
  # A worker that goes gives back its runs, and they start again from the beginning.
  behavior:
    scaleDown: { stabilizationWindowSeconds: 1800 }
  {{- end }}
{{- end }}
{{- end }}
